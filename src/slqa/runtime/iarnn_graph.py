"""`networks.iarnn.AnswerSelector` as ONNX graphs."""

import numpy as np
from onnx import GraphProto, TensorProto, compose, helper

from slqa.arrays import Floats
from slqa.runtime.graph import Graph, integers
from slqa.runtime.pair_graph import PairGraph, number


class AnswerSelectorGraph(PairGraph):
    def encode(self, first: bool) -> list[str]:
        """The GRU's states; or for an answer under inner attention, x and each way's W x."""
        words, _ = self.word_inputs()
        if first or not self._inner:
            return [self._plain_gru(words)]
        driven = [self.op("MatMul", words, matrix) for matrix in self.weights["gru.of_word"]]
        if self.settings.model != "iarnn-context":
            return [words, *driven]
        probes = (self.op("MatMul", words, m * self._scale) for m in self.weights["of_state"])
        return [words, *driven, *probes]

    def match(self) -> list[str]:
        """Cosines (batch, 1), then the weight of each word of the answers: (batch, 1, steps)."""
        model = self.settings.model
        parts = 5 if model == "iarnn-context" else 3 if self._inner else 1
        (question,), answer, keep = self.pair_inputs(1, parts)
        asked = self.op("ReduceMean", question, axes=[1])  # (1, 1, state)
        states = answer[0]
        pooling = weights = self.shares(keep)
        if model != "gru":
            guide = self.linear(asked, self.weights["of_question.weight"])
            if self._inner:
                states, weights = self._inner_gru(guide, answer, keep)
            else:
                pooling = weights = self._outer_attention(guide, states, keep)
        told = self.unit(self.op("MatMul", pooling, states))
        return [self.op("Flatten", self.op("MatMul", told, self.swap(self.unit(asked)))), weights]

    @property
    def _inner(self) -> bool:
        return self.settings.model.startswith("iarnn")

    @property
    def _scale(self) -> float:
        return float(self.weights["gru.of_word"].shape[1] ** -0.5)

    def _plain_gru(self, words: str) -> str:
        """ONNX's GRU is the paper's, but for a `z` that keeps the old state: σ(−a) is 1 − σ(a)."""
        hidden = self.settings.hidden
        signs = np.repeat(np.array([-1, 1, 1], np.float32), hidden)
        recurrent = np.concatenate([self.weights["gru.gates"], self.weights["gru.candidate"]], 2)
        states = self.op(
            "GRU",
            self.op("Unsqueeze", words, integers(1)),
            (self.weights["gru.of_word"] * signs).mT,
            (recurrent * signs).mT,
            direction="bidirectional",
            hidden_size=hidden,
        )
        return self.op("Reshape", states, integers(0, -1))

    def _outer_attention(self, guide: str, states: str, keep: str) -> str:
        joined = self.op("Add", self.linear(states, self.weights["of_answer.weight"]), guide)
        scores = self.swap(self.linear(self.op("Tanh", joined), self.weights["score.weight"]))
        blocked = self.op("Mul", self.op("Sub", keep, number(1)), number(1e30))
        return self.op("Softmax", self.op("Add", scores, blocked))

    def _inner_gru(self, guide: str, answer: list[str], keep: str) -> tuple[str, str]:
        model, words = self.settings.model, answer[0]
        guides = [guide, guide] if model == "iarnn-word" else self.ops("Split", 2, guide, axis=2)
        ways = []
        for way, guide in enumerate(guides):
            if model == "iarnn-gate":
                padding = integers(0, 0, 0, 0, 0, self.settings.hidden)
                inputs = [self.op("Add", answer[1 + way], self.op("Pad", guide, padding))]
            else:
                scaled = self.swap(self.op("Mul", guide, number(self._scale)))
                inputs = [answer[1 + way], self.op("MatMul", words, scaled), *answer[3 + way :][:1]]
            ways.append(self._scan(way, keep, inputs))
        states, weights = zip(*ways, strict=True)
        mean = self.op("Mul", self.swap(self.op("Add", *weights)), number(0.5))
        return self.op("Concat", *states, axis=2), mean

    def _scan(self, way: int, keep: str, inputs: list[str]) -> list[str]:
        """Run one way's cell along the batch. Returns its states, and its weight for each word."""
        inputs = [self.swap(keep), *inputs]
        shape = self.op(
            "Concat", self.op("Shape", keep, end=1), integers(self.settings.hidden), axis=0
        )
        cell = _Cell().body(
            self.weights["gru.gates"][way], self.weights["gru.candidate"][way], len(inputs)
        )
        return self.ops(
            "Scan",
            3,
            self.op("ConstantOfShape", shape),
            *inputs,
            body=compose.add_prefix_graph(cell, f"cell_{way}_"),
            num_scan_inputs=len(inputs),
            scan_input_axes=[1] * len(inputs),
            scan_input_directions=[way] * len(inputs),
            scan_output_axes=[1, 1],
            scan_output_directions=[way, way],
        )[1:]


class _Cell(Graph):
    """One step of `networks.gru.BiGRU`, in one direction. Padding leaves the state as it was."""

    def body(self, gates: Floats, candidate: Floats, inputs: int) -> GraphProto:
        """A step's `inputs` are its mask, W x, and perhaps the two terms of its attention."""
        hidden = len(candidate)
        state = self.input("state", "batch", hidden)
        widths = {"keep": 1, "driven": 3 * hidden, "asked": 1, "probe": hidden}
        keep, driven, *terms = (self.input(n, "batch", widths[n]) for n in list(widths)[:inputs])
        if terms[1:]:
            terms[1] = self.op("ReduceSum", self.op("Mul", terms[1], state), integers(1))
        if terms:
            weight = self.op("Sigmoid", self.op("Sum", *terms))
            driven = self.op("Mul", driven, weight)
        to_gates, to_candidate = self.ops("Split", 2, driven, integers(2 * hidden, hidden), axis=1)
        opened = self.op("Sigmoid", self.op("Gemm", state, gates, to_gates))
        update, forget = self.ops("Split", 2, opened, axis=1)
        fresh = self.op("Gemm", self.op("Mul", forget, state), candidate, to_candidate)
        change = self.op("Mul", self.op("Sub", self.op("Tanh", fresh), state), update)
        state = self.op("Add", state, self.op("Mul", change, keep))
        if not terms:
            weight = self.op("ReduceMean", update, axes=[1])
        outputs = {state: hidden, self.op("Identity", state): hidden, weight: 1}
        results = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])
            for name, width in outputs.items()
        ]
        return helper.make_graph(self._nodes, "cell", self._inputs, results, self._constants)
