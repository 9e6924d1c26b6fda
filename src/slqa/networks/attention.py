"""SLQA's three kinds of attention. Scores are scaled by width, or they turn one-hot in training."""

import torch
from torch import Tensor, nn

from slqa.networks.masking import attend
from slqa.runtime.description import AttentionFunction


class CoAttention(nn.Module):
    """Align a passage with a question, each way (SLQA, equations 3, 4 and 6, and table 5)."""

    def __init__(self, width: int, function: AttentionFunction) -> None:
        super().__init__()
        self.function = function
        if function == "bilinear":
            self.project = nn.Linear(width, width, bias=False)
            nn.init.eye_(self.project.weight)  # like words attend to each other from the first step
        if function in ("linear", "trilinear"):
            self.sides = nn.Parameter(torch.randn(2, width) / width)  # for p, and for q
        if function == "trilinear":
            self.of_product = nn.Parameter(torch.ones(width))

    def keys(self, words: Tensor) -> Tensor:
        """One side of equation 3, which does not depend on the other: (batch, length, width)."""
        return torch.relu(self.project(words)) if self.function == "bilinear" else words

    def forward(
        self, passage_keys: Tensor, question_keys: Tensor, in_passage: Tensor, in_question: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Weights of shape (batch, passage, question) and (batch, question, passage)."""
        scores = self._scores(passage_keys, question_keys)
        return attend(scores, in_question), attend(scores.mT, in_passage)

    def _scores(self, passage: Tensor, question: Tensor) -> Tensor:
        scale: float = passage.shape[-1] ** -0.5
        if self.function in ("dot", "bilinear"):
            return passage @ question.mT * scale
        sides = (passage @ self.sides[0])[:, :, None] + (question @ self.sides[1])[:, None]
        if self.function == "linear":  # w · [p; q]
            return sides
        return sides + passage @ (question * self.of_product).mT * scale  # w · [p; q; p∘q]


class SelfAttention(nn.Module):
    """Align a passage with itself (SLQA, equation 14)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(width, width, bias=False)

    def forward(self, words: Tensor, keep: Tensor) -> Tensor:
        """(batch, length, width) to weights of shape (batch, length, length)."""
        return attend(self.bilinear(words) * words.shape[-1] ** -0.5 @ words.mT, keep)


class AttentivePooling(nn.Module):
    """Sum a text into one vector (SLQA, equations 18 and 19)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, words: Tensor, keep: Tensor) -> Tensor:
        """(batch, length, width) to (batch, width)."""
        return (attend(self.score(words).mT, keep) @ words).squeeze(1)
