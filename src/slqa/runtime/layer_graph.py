"""The layers that networks share, as ONNX operators. Most take one text: (words, width)."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.graph import Graph, integers, quantise

_LEAST_FOR_INT8 = 128 * 128  # weights; in a smaller product, rounding costs what it saves


class LayerGraph(Graph):
    """Each method takes the name that its layer has in the PyTorch network.

    `int8` is for graphs that take one text a call, since a dynamic scale spans a whole batch.
    """

    def __init__(self, weights: Mapping[str, Floats], int8: bool = False) -> None:
        super().__init__()
        self.weights, self._int8 = weights, int8

    def product(self, inputs: str, weight: Floats, bias: Floats | None = None) -> str:
        """`linear`, in int8 where that is allowed and pays."""
        return (self.linear_int8 if self._rounds(weight) else self.linear)(inputs, weight, bias)

    def affine(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def projection(self, name: str, words: str) -> str:
        projected = self.linear(words, *self.affine(f"{name}.linear"))
        return self.op("LayerNormalization", projected, *self.affine(f"{name}.norm"))

    def layer_mix(self, name: str, states: str) -> str:
        """`states` is (layers, words, width)."""
        scores, mean, spread = (self.weights[f"{name}.{n}"] for n in ("scores", "mean", "spread"))
        shares = np.exp(scores - scores.max())
        scale = (shares / shares.sum())[:, None, None] / spread
        standard = self.op("Mul", self.op("Sub", states, mean), scale)
        return self.op("ReduceSum", standard, integers(0), keepdims=0)

    def projected_mix(self, name: str, mix: str, states: str) -> str:
        """`projection` of `layer_mix`. One layer's mix is affine, and folds into the product."""
        if len(self.weights[f"{mix}.scores"]) > 1:
            return self.projection(name, self.layer_mix(mix, states))
        mean, spread = (self.weights[f"{mix}.{part}"].ravel() for part in ("mean", "spread"))
        weight, bias = self.affine(f"{name}.linear")
        weight = weight / spread
        projected = self.linear(
            self.op("Squeeze", states, integers(0)), weight, bias - weight @ mean
        )
        return self.op("LayerNormalization", projected, *self.affine(f"{name}.norm"))

    def bilstm(self, name: str, words: str) -> str:
        states, _ = self.lstm(_both_ways(name), self.op("Unsqueeze", words, integers(1)))
        return self.op("Reshape", states, integers(0, -1))

    def bilstm_ends(self, name: str, texts: str, lengths: str = "") -> str:
        """Each direction's last state, for a batch: (batch, words, width) to (batch, width)."""
        _, ends = self.lstm(_both_ways(name), self.op("Transpose", texts, perm=[1, 0, 2]), lengths)
        return self.op("Reshape", self.op("Transpose", ends, perm=[1, 0, 2]), integers(0, -1))

    def lstm(self, names: Sequence[str], steps: str, lengths: str = "") -> list[str]:
        """One LSTM, or a rightward and a leftward, over (steps, batch, width).

        Returns every state (steps, ways, batch, hidden), and the last (ways, batch, hidden).
        `lengths` is (batch,) of int32, where rows are padded.
        """

        def stacked(part: str) -> Floats:
            # PyTorch orders the gates input, forget, cell, output; ONNX puts output second.
            gates = (np.split(self.weights[f"{name}.{part}_l0"], 4) for name in names)
            return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])

        inward, recurrent = stacked("weight_ih"), stacked("weight_hh")
        bias = np.concatenate([stacked("bias_ih"), stacked("bias_hh")], axis=1)
        direction = "bidirectional" if len(names) == 2 else "forward"
        add = partial(self.ops, direction=direction, hidden_size=recurrent.shape[-1])
        if not self._rounds(recurrent[0]):
            return add("LSTM", 2, steps, inward, recurrent, bias, lengths)
        (inward_levels, inward_scales), (levels, scales) = quantise(inward), quantise(recurrent)
        zeros = np.zeros(scales.shape, np.int8)
        return add(
            "com.microsoft.DynamicQuantizeLSTM",
            2,
            *(steps, inward_levels.swapaxes(1, 2), levels.swapaxes(1, 2), bias, lengths),
            *("", "", ""),  # no first states, and no peepholes
            *(inward_scales, zeros, scales, zeros),
        )

    def final_states(self, states: str) -> str:
        """Each direction's last state, from what `bilstm` returns: (1, width)."""
        rightward, leftward = self.ops("Split", 2, states, axis=1)
        ends = self.op("Gather", rightward, integers(-1)), self.op("Gather", leftward, integers(0))
        return self.op("Concat", *ends, axis=1)

    def _rounds(self, weight: Floats) -> bool:
        return self._int8 and weight.size >= _LEAST_FOR_INT8


def _both_ways(name: str) -> list[str]:
    return [f"{name}.rightward", f"{name}.leftward"]
