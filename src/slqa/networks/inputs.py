"""From a language model's wide outputs to the narrow inputs of a trained network."""

import torch
from torch import Tensor, nn

from slqa.networks.recurrent import SequenceDropout


class Projection(nn.Module):
    """Project and normalise. Unnormalised inputs saturate the attention and fusion above them."""

    def __init__(self, width: int, projected: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.linear = nn.Linear(width, projected)
        self.norm = nn.LayerNorm(projected)
        nn.init.constant_(self.norm.weight, 0.5)

    def forward(self, words: Tensor) -> Tensor:
        """(batch, length, width) to (batch, length, projected)."""
        projected: Tensor = self.norm(self.linear(self.dropout(words)))
        return projected


class LayerMix(nn.Module):
    """ELMo's learned, softmax-weighted sum of layers, each standardised first.

    A few units of a transformer carry an offset many times the spread of the rest.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.scores = nn.Parameter(torch.zeros(layers), requires_grad=layers > 1)
        self.register_buffer("mean", torch.zeros(layers, 1, width))
        self.register_buffer("spread", torch.ones(layers, 1, width))

    def standardise_to(self, states: Tensor) -> None:
        """Take the statistics from a sample of states: (layers, words, width)."""
        self.mean.copy_(states.mean(dim=1, keepdim=True))
        self.spread.copy_(states.std(dim=1, keepdim=True, correction=0).clamp(min=1e-2))

    def forward(self, states: Tensor) -> Tensor:
        """(batch, layers, length, width) to (batch, length, width)."""
        weights = self.scores.softmax(dim=0)[:, None, None]
        return ((states - self.mean) * (weights / self.spread)).sum(dim=1)
