"""What the graphs of every matcher share.

A matcher is three graphs. `first` and `second` each encode one text into parts of (words, width).
`match` takes one first text and a batch of seconds, each padded by repeating its last word, so
that a maximum over words needs no mask.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from onnx import TensorProto

from slqa.arrays import Floats
from slqa.runtime.graph import integers
from slqa.runtime.layer_graph import LayerGraph
from slqa.runtime.matcher_description import SPELLING_BYTES, MatcherSettings


class PairGraph(LayerGraph, ABC):
    def __init__(self, weights: Mapping[str, Floats], settings: MatcherSettings) -> None:
        super().__init__(weights)
        self.settings = settings

    @abstractmethod
    def encode(self, first: bool) -> list[str]:
        """A text's parts."""

    @abstractmethod
    def match(self) -> list[str]:
        """The outputs (batch, outputs), and then what the network attended to."""

    def word_inputs(self) -> tuple[str, list[str]]:
        """`networks.word_inputs.WordInputs`: the joined words, and their frozen sources."""
        layers = len(self.weights["words.mix.scores"]) if self.settings.language_model else 0
        vectors = self.input("vectors", "words", "vector_width")
        states = self.input("states", layers, "words", "state_width")
        spellings = self.input("spellings", "words", SPELLING_BYTES)
        frozen = {"vectors": vectors} if self.settings.word_vectors else {}
        if self.settings.language_model:
            frozen["states"] = self.layer_mix("words.mix", states)
        words = [self._source(name, source) for name, source in frozen.items()]
        if self.settings.model == "bimpm" and self.settings.characters:
            words.append(self._characters(spellings))
        return self.op("Concat", *words, axis=1), list(frozen.values())

    def pair_inputs(self, firsts: int, seconds: int) -> tuple[list[str], list[str], str]:
        """That many parts of (1, words, width) and of (batch, steps, width); (batch, 1, steps)."""
        return (
            [self.input(f"first_{n}", 1, "words", f"first_width_{n}") for n in range(firsts)],
            [self.input(f"second_{n}", "batch", "steps", f"width_{n}") for n in range(seconds)],
            self.input("keep", "batch", 1, "steps"),
        )

    def unit(self, vectors: str) -> str:
        return self.op("LpNormalization", vectors, axis=-1, p=2)

    def swap(self, matrices: str) -> str:
        return self.op("Transpose", matrices, perm=[0, 2, 1])

    def shares(self, keep: str) -> str:
        """What a batch is multiplied by to give its mean word: (batch, 1, steps)."""
        return self.op("Div", keep, self.op("ReduceSum", keep, integers(2)))

    def lengths(self, keep: str, *axes: int) -> str:
        total = self.op("ReduceSum", keep, integers(*axes), keepdims=0)
        return self.op("Cast", total, to=TensorProto.INT32)

    def _source(self, name: str, words: str) -> str:
        if self.settings.projection:
            return self.projection(f"words.sources.{name}", words)
        half = self.op("Expand", number(0.5), self.op("Shape", words, start=1))
        return self.op("LayerNormalization", words, half)

    def _characters(self, spellings: str) -> str:
        steps = self.op("Cast", self.op("Transpose", spellings), to=TensorProto.INT64)
        embedded = self.op("Gather", self.weights["words.characters.embedding.weight"], steps)
        lengths = self.lengths(self.op("Sign", spellings), 1)
        _, last = self.lstm(["words.characters.lstm"], embedded, lengths)
        return self.op("Squeeze", last, integers(0))


def number(value: float) -> Floats:
    return np.array(value, np.float32)
