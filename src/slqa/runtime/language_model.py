"""The frozen transformer, from words to one vector a word."""

import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from slqa.arrays import Floats, Ints
from slqa.runtime.cache import GIGABYTE, Cache, digest
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.pretrained import find_files
from slqa.runtime.session import Session
from slqa.text.words import Words

#: A word is read up to this many pieces, so that no word can fill a window.
MOST_PIECES_A_WORD = 16

_GRAPH_VERSION = "1"  # raise it whenever `convert` writes something different


def graph_cache() -> Cache:
    return Cache("graphs", 2 * GIGABYTE)


class InputShape(NamedTuple):
    """What a language model gives a network for each word."""

    vector_width: int
    layers: int
    state_width: int


@dataclass(frozen=True, slots=True)
class Pieces:
    """The tokenizer's ids for a run of words. Word `i` is `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Ints
    bounds: Ints

    @property
    def counts(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def of_words(self, start: int, end: int) -> "Pieces":
        bounds = self.bounds[start : end + 1]
        return Pieces(self.ids[bounds[0] : bounds[-1]], bounds - bounds[0])

    def average(self, vectors: Floats) -> Floats:
        """(..., pieces, width) to (..., words, width)."""
        firsts, counts = self.bounds[:-1], self.counts
        total = vectors[..., firsts, :]
        # Few words have a second piece, which makes this several times faster than `reduceat`.
        for piece in range(1, counts.max(initial=0)):
            longer = np.flatnonzero(counts > piece)
            total[..., longer, :] += vectors[..., firsts[longer] + piece, :]
        total /= counts[:, None].astype(np.float32)
        return total


class LanguageModel:
    """Reads one text a call. Its int8 scales are dynamic, so a batch would let texts interact."""

    def __init__(
        self,
        settings: LanguageModelSettings,
        threads: int,
        home: Path | None = None,
        int8: bool = True,
    ) -> None:
        """`settings` must have its hashes. `home` is a model folder that may hold the weights."""
        hashes = json.dumps(settings.sha256, sort_keys=True)
        self.key = digest(_GRAPH_VERSION, hashes, str(settings.layers), str(int8))

        def build(folder: Path) -> None:
            from slqa.runtime.transformer_graph import convert  # `onnx` is slow to import

            convert(find_files(settings, home), settings.layers, int8, folder)

        graph_cache().load(self.key, build, lambda folder: self._open(folder, threads))
        width = self._embeddings.shape[1]
        self.shape = InputShape(width, len(settings.layers), width)
        self._word_ids = lru_cache(maxsize=1 << 16)(self._tokenize)

    def _open(self, folder: Path, threads: int) -> None:
        self._session = Session(folder / "graph.onnx", threads)
        self._embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        marked = self._tokenizer.encode("a").ids
        self._opening, self._closing = marked[:1], marked[-1:]
        self.most_pieces: int = json.loads((folder / "limits.json").read_bytes())["positions"] - 2

    def split(self, words: Words) -> Pieces:
        """Tokenize word by word, so that no piece straddles two words and each word has one."""
        ids = list(map(self._word_ids, words.forms, words.spaced.tolist()))
        bounds = np.cumsum([0, *map(len, ids)], dtype=np.int64)
        return Pieces(np.fromiter(chain.from_iterable(ids), np.int64, bounds[-1]), bounds)

    def word_vectors(self, pieces: Pieces) -> Floats:
        """Each word's input embedding, whatever its context: (words, width)."""
        return pieces.average(self._embeddings[pieces.ids].astype(np.float32))

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]:
        """Word vectors (words, width), and the chosen layers' states (layers, words, width)."""
        ids = np.concatenate([self._opening, pieces.ids, self._closing])
        embedded = self._embeddings[ids].astype(np.float32)
        (states,) = self._session(embedded=embedded[None])
        return pieces.average(embedded[1:-1]), pieces.average(states[:, 1:-1])

    def _tokenize(self, form: str, spaced: bool) -> list[int]:
        text = f" {form}" if spaced else form
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        # Some tokenizers drop a stray accent or an unknown symbol altogether.
        return ids[:MOST_PIECES_A_WORD] or self._tokenize("?", spaced)
