"""Masks are boolean, (batch, length), and True where there is a word."""

import torch
from torch import Tensor


def block(scores: Tensor, keep: Tensor) -> Tensor:
    """Give padding a score that no softmax can lift."""
    return scores.masked_fill(~keep, torch.finfo(scores.dtype).min)


def attend(scores: Tensor, keep: Tensor) -> Tensor:
    """Softmax over the words of (batch, rows, length)."""
    return block(scores, keep[:, None]).softmax(dim=-1)


def mean_over_words(words: Tensor, keep: Tensor) -> Tensor:
    """(batch, length, width) to (batch, width)."""
    shares = (keep / keep.sum(dim=1, keepdim=True)).to(words.dtype)
    return (shares[:, None] @ words).squeeze(1)
