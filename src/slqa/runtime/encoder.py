"""What every kind of frozen input has in common: a transformer, ELMo or GloVe."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.runtime.cache import GIGABYTE, Cache
from slqa.text.words import Words

#: The longest text for an encoder that has no limit of its own. Longer ones are read in windows.
MOST_WORDS = 2048


def graph_cache() -> Cache:
    return Cache("graphs", 2 * GIGABYTE)


class InputShape(NamedTuple):
    """What a language model gives a network for each word."""

    vector_width: int
    layers: int
    state_width: int


@dataclass(frozen=True, slots=True)
class Pieces:
    """A run of words as an encoder takes it. Word `i` is `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Ints  # a number a piece, or for ELMo a row a word. With `bounds`, it fixes the states
    bounds: Ints
    vector_ids: Ints | None = None  # one a word, where the word vectors come from their own file

    @classmethod
    def one_a_word(cls, ids: Ints) -> "Pieces":
        return cls(ids, np.arange(len(ids) + 1, dtype=np.int64))

    @property
    def counts(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def of_words(self, start: int, end: int) -> "Pieces":
        bounds = self.bounds[start : end + 1]
        vector_ids = None if self.vector_ids is None else self.vector_ids[start:end]
        return Pieces(self.ids[bounds[0] : bounds[-1]], bounds - bounds[0], vector_ids)

    def average(self, vectors: Floats) -> Floats:
        """(..., pieces, width) to (..., words, width)."""
        if len(self.ids) == len(self.bounds) - 1:
            return vectors
        means, bounds = vectors.take(self.bounds[:-1], axis=-2), self.bounds.tolist()
        # Few words have a second piece, which makes this several times faster than `reduceat`.
        for word in np.flatnonzero(self.counts > 1).tolist():
            mean, first, end = means[..., word, :], bounds[word], bounds[word + 1]
            for piece in range(first + 1, end):
                mean += vectors[..., piece, :]
            mean /= end - first
        return means


class Encoder(Protocol):
    """One kind of input. `LanguageModel` says what each member means."""

    key: str
    shape: InputShape
    most_pieces: int

    def split(self, words: Words) -> Pieces: ...

    def word_vectors(self, pieces: Pieces) -> Floats: ...

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]: ...
