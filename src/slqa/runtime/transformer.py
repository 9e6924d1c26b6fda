"""A frozen BERT-style transformer, from words to one vector a word."""

import json
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from slqa.arrays import Floats, Halves
from slqa.runtime.cache import digest
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.encoder import InputShape, Pieces, graph_cache
from slqa.runtime.pretrained import VECTORS, find_model, find_pruning
from slqa.runtime.session import Session
from slqa.text.words import Words

#: A word is read up to this many pieces, so that no word can fill a window.
MOST_PIECES_A_WORD = 16

_GRAPH_VERSION = "3"  # raise it whenever `convert` writes something different


class Transformer:
    """Reads one text a call. Its int8 scales are dynamic, so a batch would let texts interact."""

    def __init__(
        self, settings: LanguageModelSettings, threads: int, home: Path | None, int8: bool
    ) -> None:
        own = {name: sha256 for name, sha256 in settings.sha256.items() if name != VECTORS}
        hashes = json.dumps(own, sort_keys=True)
        self.key = digest(_GRAPH_VERSION, hashes, str(settings.layers), str(int8))
        pruning = find_pruning(settings, home)

        def build(folder: Path) -> None:
            from slqa.runtime.transformer_graph import convert  # `onnx` is slow to import

            convert(find_model(settings, home), settings.layers, int8, pruning, folder)

        limits = graph_cache().load(self.key, build, lambda folder: self._open(folder, threads))
        width: int = self._embeddings.shape[1]
        self.shape = InputShape(width, len(settings.layers), limits.get("state_width", width))
        self.most_pieces = limits["positions"] - 2
        self._word_ids = lru_cache(maxsize=1 << 16)(self._tokenize)

    def _open(self, folder: Path, threads: int) -> dict[str, int]:
        self._session = Session(folder / "graph.onnx", threads)
        self._embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        marked = self._tokenizer.encode("a").ids
        self._opening, self._closing = marked[:1], marked[-1:]
        return dict(json.loads((folder / "limits.json").read_bytes()))

    def split(self, words: Words) -> Pieces:
        """Tokenize word by word, so that no piece straddles two words and each word has one."""
        ids = list(map(self._word_ids, words.forms, words.spaced.tolist()))
        bounds = np.cumsum([0, *map(len, ids)], dtype=np.int64)
        return Pieces(np.fromiter(chain.from_iterable(ids), np.int64, bounds[-1]), bounds)

    def word_vectors(self, pieces: Pieces) -> Floats:
        return pieces.average(self._embeddings[pieces.ids].astype(np.float32))

    def embed(self, pieces: Pieces) -> Halves:
        """What the graph takes: a vector a piece, between those that open and close a text."""
        ids = np.concatenate([self._opening, pieces.ids, self._closing])
        embedded: Halves = self._embeddings.take(ids, axis=0)
        return embedded

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]:
        embedded, states = self._session(embedded=self.embed(pieces)[None])
        return pieces.average(embedded[0, 1:-1]), pieces.average(states[:, 1:-1])

    def _tokenize(self, form: str, spaced: bool) -> list[int]:
        text = f" {form}" if spaced else form
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        # Some tokenizers drop a stray accent or an unknown symbol altogether.
        return ids[:MOST_PIECES_A_WORD] or self._tokenize("?", spaced)
