"""Blend each word with what it attended to."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from slqa.runtime.description import FusionKernel


class Comparison(nn.Linear):
    """`W [x; y; x∘y; x−y] + b`, without building the vector that is four times as wide.

    It equals `(W1+W4) x + (W2−W4) y + W3 (x∘y) + b`. And since `y` is a weighted sum of other
    words, `W2−W4` can be applied to those words instead where they are fewer.
    """

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(4 * width, outputs)

    def compare(self, words: Tensor, attention: Tensor, others: Tensor, product: Tensor) -> Tensor:
        own, other, of_product, difference = self.weight.chunk(4, dim=1)
        if others.shape[1] <= words.shape[1]:
            attended = attention @ linear(others, other - difference)
        else:
            attended = linear(attention @ others, other - difference)
        return linear(words, own + difference, self.bias) + attended + linear(product, of_product)


class Fusion(nn.Module):
    """SLQA, equations 5 and 7 to 12, with any kernel of table 4."""

    def __init__(self, width: int, kernel: FusionKernel) -> None:
        super().__init__()
        self.kernel = kernel
        self.width = 2 * width if kernel == "concat" else width  # of the result
        self.squash = nn.Tanh()  # a module, so that training can watch it saturate
        if kernel != "concat":
            self.project = Comparison(width, width)  # equation 10
        if kernel == "scalar":
            self.share = nn.Parameter(torch.tensor([0.5]))  # 23
        elif kernel in ("vector", "matrix"):
            self.gate = Comparison(width, 1 if kernel == "vector" else width)  # 24, 25

    def forward(self, words: Tensor, attention: Tensor, others: Tensor) -> Tensor:
        """`attention` (batch, length, other length) weighs `others` for each of `words`."""
        attended = attention @ others
        if self.kernel == "concat":
            return torch.cat([words, attended], dim=-1)
        evidence = words, attention, others, words * attended
        matched: Tensor = self.squash(self.project.compare(*evidence))
        if self.kernel == "projection":
            return matched
        gate = self.share if self.kernel == "scalar" else self.gate.compare(*evidence).sigmoid()
        return torch.lerp(words, matched.to(words), gate.to(words))  # mixed precision has two types
