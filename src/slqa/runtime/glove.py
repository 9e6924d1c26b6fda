"""Word vectors from a GloVe file, converted once and then mapped from disk."""

import hashlib
import json
import logging
from functools import lru_cache
from pathlib import Path, PureWindowsPath

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.cache import GIGABYTE, Cache, digest
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.encoder import MOST_WORDS, InputShape, Pieces
from slqa.runtime.glove_text import read_vectors
from slqa.runtime.pretrained import VECTORS, find_vectors
from slqa.text.words import Words

logger = logging.getLogger(__name__)

_VERSION = "1"  # raise it whenever `_convert` writes something different
_UNKNOWN = 0  # a row of zeros
_SLOW_BYTES = 50_000_000


class Glove:
    """Words are found by a 64-bit hash, so that two million of them need not be loaded."""

    def __init__(self, settings: LanguageModelSettings, home: Path | None) -> None:
        member = PureWindowsPath(settings.vectors).name  # splits at either kind of slash
        self.key = digest("glove", _VERSION, settings.sha256[VECTORS], member)

        def build(folder: Path) -> None:
            _convert(find_vectors(settings, home), member, folder)

        Cache("vectors", 10 * GIGABYTE).load(self.key, build, self._open)
        self.shape = InputShape(self._table.shape[1], 0, 0)
        self.most_pieces = MOST_WORDS
        self._row = lru_cache(maxsize=1 << 16)(self._find)

    def _open(self, folder: Path) -> None:
        shape = tuple(json.loads((folder / "shape.json").read_bytes()))
        self._table = np.asarray(np.memmap(folder / "table.bin", np.float32, "r", shape=shape))
        self._hashes, self._rows = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))

    def split(self, words: Words) -> Pieces:
        return Pieces.one_a_word(np.fromiter(map(self._row, words.forms), np.int64, len(words)))

    def word_vectors(self, pieces: Pieces) -> Floats:
        return self._table[pieces.ids if pieces.vector_ids is None else pieces.vector_ids]

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]:
        vectors = self.word_vectors(pieces)
        return vectors, np.empty((0, len(vectors), 0), np.float32)

    def _find(self, form: str) -> int:
        for wanted in map(_hash, (form, form.lower())):
            place = self._hashes.searchsorted(wanted)
            if place < len(self._hashes) and self._hashes[place] == wanted:
                return int(self._rows[place])
        return _UNKNOWN


def _convert(source: Path, member: str, folder: Path) -> None:
    if source.stat().st_size > _SLOW_BYTES:
        logger.warning("Converting the word vectors in %s. This happens once.", source)
    blocks, width = [], 0
    with (folder / "table.bin").open("wb") as table:
        for words, vectors in read_vectors(source, member):
            if not width:
                width = vectors.shape[1]
                table.write(np.zeros(width, np.float32).tobytes())
            table.write(vectors.tobytes())
            blocks.append(np.fromiter(map(_hash, words), np.int64, len(words)))
    hashes, firsts = np.unique(np.concatenate(blocks), return_index=True)
    np.save(folder / "words.npy", np.stack([hashes, firsts + 1]))
    (folder / "shape.json").write_text(json.dumps([1 + sum(map(len, blocks)), width]), "utf-8")


def _hash(word: str) -> int:
    hashed = hashlib.blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8)
    return int.from_bytes(hashed.digest(), "little", signed=True)
