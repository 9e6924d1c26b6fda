"""The layers that networks share, as ONNX operators. Most take one text: (words, width)."""

from collections.abc import Mapping, Sequence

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

        recurrent = stacked("weight_hh")
        return self.ops(
            "LSTM",
            2,
            steps,
            stacked("weight_ih"),
            recurrent,
            np.concatenate([stacked("bias_ih"), stacked("bias_hh")], axis=1),
            lengths,
            direction="bidirectional" if len(names) == 2 else "forward",
            hidden_size=recurrent.shape[-1],
        )

    def final_states(self, states: str) -> str:
        """Each direction's last state, from what `bilstm` returns: (1, width)."""
        rightward, leftward = self.ops("Split", 2, states, axis=1)
        ends = self.op("Gather", rightward, integers(-1)), self.op("Gather", leftward, integers(0))
        return self.op("Concat", *ends, axis=1)


def _both_ways(name: str) -> list[str]:
    return [f"{name}.rightward", f"{name}.leftward"]
