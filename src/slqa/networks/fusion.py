"""Blend each word with what it attended to."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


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


class GatedFusion(nn.Module):
    """SLQA, equations 5 and 7 to 12, with the gate of equation 24."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = Comparison(width, width)
        self.gate = Comparison(width, 1)
        self.squash = nn.Tanh()  # a module, so that training can watch it saturate

    def forward(self, words: Tensor, attention: Tensor, others: Tensor) -> Tensor:
        """`attention` (batch, length, other length) weighs `others`; the result is like `words`."""
        evidence = words, attention, others, words * (attention @ others)
        matched = self.squash(self.project.compare(*evidence))
        return torch.lerp(words, matched, self.gate.compare(*evidence).sigmoid())
