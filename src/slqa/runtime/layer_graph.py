"""The layers that networks share, as ONNX operators over one text: (words, width) in and out."""

from collections.abc import Mapping

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.graph import Graph, integers


class LayerGraph(Graph):
    """Each method takes the name that its layer has in the PyTorch network."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        super().__init__()
        self.weights = weights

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

    def bilstm(self, name: str, words: str) -> str:
        def both_ways(part: str) -> Floats:
            # PyTorch orders the gates input, forget, cell, output; ONNX puts output second.
            ways = (self.weights[f"{name}.{way}.{part}_l0"] for way in ("rightward", "leftward"))
            gates = (np.split(way, 4) for way in ways)
            return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])

        recurrent = both_ways("weight_hh")
        states = self.op(
            "LSTM",
            self.op("Unsqueeze", words, integers(1)),
            both_ways("weight_ih"),
            recurrent,
            np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
            direction="bidirectional",
            hidden_size=recurrent.shape[-1],
        )
        return self.op("Reshape", states, integers(0, -1))

    def final_states(self, states: str) -> str:
        """Each direction's last state, from what `bilstm` returns: (1, width)."""
        rightward, leftward = self.ops("Split", 2, states, axis=1)
        ends = self.op("Gather", rightward, integers(-1)), self.op("Gather", leftward, integers(0))
        return self.op("Concat", *ends, axis=1)
