"""`networks.bimpm.BiMPM` as ONNX graphs. P, a batch of one, is broadcast over the batch of Qs."""

from typing import NamedTuple

from slqa.runtime.graph import integers
from slqa.runtime.pair_graph import PairGraph, number


class _Side(NamedTuple):
    states: str  # (batch or 1, length, hidden), from one of the encoder's LSTMs
    cosines: str  # (batch, other's length, length)
    keep: str | None  # (batch, 1, length)


class BiMPMGraph(PairGraph):
    def encode(self, first: bool) -> list[str]:
        """Rightward states, leftward states, the directly matched inputs, and what is carried."""
        words, frozen = self.word_inputs()
        context = self.bilstm("encoder", words)
        parts = self.ops("Split", 2, context, axis=1)
        if self.settings.direct_matching:
            parts += map(self.unit, frozen)
        if self.settings.carried:
            parts.append(self.op("Tanh", self.linear(context, *self.affine("carry"))))
        return parts

    def match(self) -> list[str]:
        """Logits, then each LSTM's cosines: (batch, P's words, Q's steps)."""
        settings = self.settings
        direct = settings.direct_matching * (settings.word_vectors + settings.language_model)
        count = 2 + direct + bool(settings.carried)
        p, q, keep = self.pair_inputs(count, count)
        of_p, of_q, summary, alignments = [], [], [], []

        for way in range(2):
            from_q = self.op("MatMul", self.unit(q[way]), self.swap(self.unit(p[way])))
            alignments.append(self.swap(from_q))
            p_side, q_side = _Side(p[way], from_q, None), _Side(q[way], alignments[-1], keep)
            for strategy in dict.fromkeys(settings.strategies):
                name = f"matching.{way}.strategies.{strategy}"
                if strategy == "max-pooling":
                    pairs = self._every_pair(name, p[way], q[way])
                    of_p.append(self.op("ReduceMax", pairs, axes=[1], keepdims=0))
                    of_q.append(self.op("ReduceMax", pairs, axes=[2], keepdims=0))
                else:
                    of_p.append(self._match(name, p[way], self._counterpart(strategy, way, q_side)))
                    of_q.append(self._match(name, q[way], self._counterpart(strategy, way, p_side)))

        shares = self.shares(keep)
        for source, p_units, q_units in zip(range(direct), p[2:], q[2:], strict=False):
            cosines = self.op("MatMul", q_units, self.swap(p_units))  # (batch, steps, words)
            best = self.op("ReduceMax", cosines, axes=[1])
            of_p += [self.swap(best), self.swap(self.op("MatMul", shares, cosines))]
            of_q += [self.op(kind, cosines, axes=[2]) for kind in ("ReduceMax", "ReduceMean")]
            means = self.op("ReduceMean", p_units, axes=[1]), self.op("MatMul", shares, q_units)
            summary.append(self.op("Flatten", self._match(f"direct.{source}", *means)))

        if settings.carried:
            of_p.append(self.op("Mul", p[-1], self._step(keep, 0, axis=2)))  # a copy for each Q
            of_q.append(q[-1])
        for direction in settings.directions:
            sides = (of_p, "") if direction == "p-to-q" else (of_q, self.lengths(keep, 1, 2))
            matches = self.op("Concat", *sides[0], axis=2)
            summary.append(self.bilstm_ends("aggregator", matches, sides[1]))
        decided = self.linear(self.op("Concat", *summary, axis=1), *self.affine("decide"))
        return [self.linear(self.op("Tanh", decided), *self.affine("output")), *alignments]

    def _counterpart(self, strategy: str, way: int, other: _Side) -> str:
        if strategy == "full":
            return self._step(other.states, 0 if way else -1, axis=1)
        if strategy == "max-attentive":
            return self.op("MatMul", self.op("Hardmax", other.cosines), other.states)
        weights = self.op("Mul", other.cosines, other.keep) if other.keep else other.cosines
        negative = self.op("Less", self.op("ReduceSum", weights, integers(2)), number(0))
        signed = self.op("Mul", weights, self.op("Where", negative, number(-1), number(1)))
        return self.op("MatMul", signed, other.states)

    def _match(self, name: str, a: str, b: str) -> str:
        products = self._weigh(name, self.op("Mul", a, b))
        return self.op("Div", products, self.op("Mul", self._norms(name, a), self._norms(name, b)))

    def _every_pair(self, name: str, p: str, q: str) -> str:
        """(batch, Q's steps, P's words, perspectives), from one product for the whole batch."""
        squares = self.weights[f"{name}.weight"] ** 2
        perspectives, hidden = squares.shape
        weighed = self.op("Mul", self.op("Unsqueeze", p, integers(2)), squares)
        weighed = self.op("Div", weighed, self.op("Unsqueeze", self._norms(name, p), integers(3)))
        columns = self.op("Transpose", self.op("Reshape", weighed, integers(-1, hidden)))
        pairs = self.op("Reshape", self.op("MatMul", q, columns), integers(0, 0, -1, perspectives))
        return self.op("Div", pairs, self.op("Unsqueeze", self._norms(name, q), integers(2)))

    def _norms(self, name: str, vectors: str) -> str:
        squared = self._weigh(name, self.op("Mul", vectors, vectors))
        return self.op("Sqrt", self.op("Max", squared, number(1e-12)))

    def _weigh(self, name: str, vectors: str) -> str:
        return self.linear(vectors, self.weights[f"{name}.weight"] ** 2)

    def _step(self, tensor: str, step: int, axis: int) -> str:
        return self.op("Gather", tensor, integers(step), axis=axis)
