"""`networks.slqa.SLQA` as three ONNX graphs, for one text at a time and so with no masks."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.description import NetworkSettings
from slqa.runtime.graph import integers
from slqa.runtime.layer_graph import LayerGraph


def write_graphs(weights: Mapping[str, Floats], settings: NetworkSettings, folder: Path) -> None:
    for build in (SLQAGraph.encode, SLQAGraph.project, SLQAGraph.match):
        graph = SLQAGraph(weights, settings)
        graph.save(folder / f"{build.__name__}.onnx", build(graph))


def write_inspection(
    weights: Mapping[str, Floats], settings: NetworkSettings, path: Path
) -> list[str]:
    """The graph `match`, with its attention as further outputs. Returns the outputs' names."""
    graph = SLQAGraph(weights, settings)
    (logits,) = graph.match()
    graph.save(path, [logits, *graph.noted.values()])
    return ["logits", *graph.noted]


class SLQAGraph(LayerGraph):
    def __init__(self, weights: Mapping[str, Floats], settings: NetworkSettings) -> None:
        super().__init__(weights, int8=True)
        self._settings = settings
        self._state = 2 * settings.hidden
        self._width = self._state + settings.projection
        #: The tensors so far that hold attention weights or gates, by what they are.
        self.noted: dict[str, str] = {}

    def encode(self) -> list[str]:
        """Equations 1 and 2, for a question or a passage."""
        vectors = self.input("vectors", "words", "vector_width")
        states = self.input("states", "layers", "words", "state_width")
        inputs = [self.projection("vectors", vectors)]
        if self._settings.language_model:
            inputs.append(self.projected_mix("states", "mix", states))
        context = self.bilstm("encoder", self.op("Concat", *inputs, axis=1))
        return [self.op("Concat", context, inputs[-1], axis=1)]

    def project(self) -> list[str]:
        """The two products of a passage's full width that need no question, and so can be kept."""
        words = self.input("words", "words", self._width)
        if self._settings.fusion == "concat":
            return [self._keys(words), self.op("Identity", words)]
        own, _, _, bias = self._comparison("passage_fusion")
        return [self._keys(words), self.product(words, own, bias)]

    def match(self) -> list[str]:
        """Equations 3 to 21: start and end logits, (2, words)."""
        question = self.input("question", "question_words", self._width)
        passage = self.input("passage", "words", self._width)
        keys = self.input("keys", "words", self._width)
        own = self.input("own", "words", "compared")
        features = self.input("features", "words", "features")

        scores = self._scores(keys, self._keys(question))
        told = self._fuse_passage(passage, own, self._attend("to_question", scores), question)
        told = self._refine(told, features)
        if not self._settings.bilinear_match:
            return [self.op("Gemm", self.weights["pointer.weight"], told, transB=1)]
        to_passage = self._attend("to_passage", self.op("Transpose", scores))
        asked = self._fuse("question_fusion", question, to_passage, passage)
        asked = self._pool(self.bilstm("question_reader", asked))
        pointers = self.linear(asked, self.weights["match.weight"])
        pointers = self.op("Reshape", pointers, integers(2, self._state))
        return [self.op("Gemm", pointers, told, transB=1)]

    def _attend(self, name: str, scores: str) -> str:
        self.noted[name] = self.op("Softmax", scores)
        return self.noted[name]

    def _keys(self, words: str) -> str:
        if self._settings.attention != "bilinear":
            return self.op("Identity", words)
        return self.op("Relu", self.product(words, self.weights["co_attention.project.weight"]))

    def _scores(self, passage: str, question: str) -> str:
        scale = self._width**-0.5
        if self._settings.attention in ("dot", "bilinear"):
            return self.op("Gemm", passage, question, transB=1, alpha=scale)
        of_passage, of_question = np.split(self.weights["co_attention.sides"], 2)
        of_question_words = self.op("Gemm", of_question, question, transB=1)
        sides = self.op("Add", self.linear(passage, of_passage), of_question_words)
        if self._settings.attention == "linear":
            return sides
        weighed = self.op("Mul", question, self.weights["co_attention.of_product"])
        return self.op("Gemm", passage, weighed, sides, transB=1, alpha=scale)

    def _refine(self, told: str, features: str) -> str:
        if self._settings.manual_features:
            told = self.op("Concat", told, features, axis=1)
        told = self.bilstm("passage_reader", told)
        if not self._settings.multi_hop:
            told = self.bilstm("plain_reader", told)
        elif self._settings.self_matching:
            queries = self.product(told, self.weights["self_attention.bilinear.weight"])
            scores = self.op("Gemm", queries, told, transB=1, alpha=self._state**-0.5)
            told = self._fuse("self_fusion", told, self._attend("self_attention", scores), told)
        return self.bilstm("passage_rereader", told)

    def _pool(self, asked: str) -> str:
        if not self._settings.multi_hop:
            return self.final_states(asked)
        scores = self.op("Gemm", self.weights["question_pooling.score.weight"], asked, transB=1)
        return self.op("MatMul", self._attend("pooling", scores), asked)

    def _fuse_passage(self, passage: str, own: str, focus: str, question: str) -> str:
        """(W1+W4) P + α ((W2−W4) Q) + W3 (P∘Q~): only the last product is as large as P."""
        if self._settings.fusion == "concat":
            return self._fuse("passage_fusion", passage, focus, question)
        _, other, of_product, _ = self._comparison("passage_fusion")
        product = self.op("Mul", passage, self.op("MatMul", focus, question))
        compared = self.op("Gemm", focus, self.product(question, other), own)
        compared = self.op("Add", compared, self.product(product, of_product))
        return self._blend("passage_fusion", passage, compared)

    def _fuse(self, name: str, words: str, focus: str, others: str) -> str:
        attended = self.op("MatMul", focus, others)
        if self._settings.fusion == "concat":
            return self.op("Concat", words, attended, axis=1)
        *matrices, bias = self._comparison(name)
        evidence = self.op("Concat", words, attended, self.op("Mul", words, attended), axis=1)
        return self._blend(name, words, self.product(evidence, np.hstack(matrices), bias))

    def _comparison(self, fusion: str) -> tuple[Floats, Floats, Floats, Floats]:
        """The matrices for x, y and x∘y, and the bias. A gate's rows follow the projection's."""
        gated = self._settings.fusion in ("vector", "matrix")
        parts = [self.affine(f"{fusion}.{part}") for part in ("project", "gate")[: 1 + gated]]
        matrix, bias = map(np.concatenate, zip(*parts, strict=True))
        own, other, of_product, difference = np.split(matrix, 4, axis=1)
        return own + difference, other - difference, of_product, bias

    def _blend(self, name: str, words: str, compared: str) -> str:
        if self._settings.fusion == "projection":
            return self.op("Tanh", compared)
        if self._settings.fusion == "scalar":
            matched, gate = compared, self.op("Identity", self.weights[f"{name}.share"])
        else:
            widths = (len(self.weights[f"{name}.{part}.bias"]) for part in ("project", "gate"))
            matched, opening = self.ops("Split", 2, compared, integers(*widths), axis=1)
            gate = self.op("Sigmoid", opening)
        self.noted[name] = gate
        change = self.op("Sub", self.op("Tanh", matched), words)
        return self.op("Add", words, self.op("Mul", change, gate))
