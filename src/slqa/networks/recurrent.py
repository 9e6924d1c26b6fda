"""Bidirectional LSTMs that respect each row's length."""

import torch
from torch import Tensor, nn


class SequenceDropout(nn.Module):
    """Drop the same units at every step of a sequence (Gal and Ghahramani, 2016)."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, words: Tensor) -> Tensor:
        """(batch, length, width) in and out."""
        if not self.training or not self.rate:
            return words
        return words * nn.functional.dropout(torch.ones_like(words[:, :1]), self.rate)


def reverse_within_length(words: Tensor, keep: Tensor) -> Tensor:
    """Reverse the words of each row of (batch, length, width), and leave its padding in place."""
    batch, length = keep.shape
    steps = torch.arange(length, device=keep.device)
    sources = torch.where(keep, keep.sum(dim=1, keepdim=True) - 1 - steps, steps)
    sources = sources + length * torch.arange(batch, device=keep.device)[:, None]
    return words.flatten(0, 1).index_select(0, sources.flatten()).view_as(words)


class BiLSTM(nn.Module):
    """Two one-way LSTMs: as exact as a packed sequence, and several times faster on a CPU."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.rightward = nn.LSTM(width, hidden, batch_first=True)
        self.leftward = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, words: Tensor, keep: Tensor) -> Tensor:
        """(batch, length, width) to (batch, length, 2 * hidden)."""
        words = self.dropout(words).float()
        with torch.autocast(words.device.type, enabled=False):  # rounding would pile up over steps
            rightward, _ = self.rightward(words)
            leftward, _ = self.leftward(reverse_within_length(words, keep))
        return torch.cat([rightward, reverse_within_length(leftward, keep)], dim=-1)


def final_states(states: Tensor, keep: Tensor) -> Tensor:
    """Each direction's last state, from what a `BiLSTM` returns: (batch, 2 * hidden)."""
    rightward, leftward = states.chunk(2, dim=-1)
    rows = torch.arange(len(states), device=states.device)
    return torch.cat([rightward[rows, keep.sum(dim=1) - 1], leftward[:, 0]], dim=-1)
