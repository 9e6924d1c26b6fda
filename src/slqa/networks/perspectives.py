"""BiMPM's matching layer, as matrix products. No tensor is batch × length × length × hidden."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from slqa.networks.masking import block
from slqa.runtime.matcher_description import Strategy

_LEAST_SQUARE = 1e-12  # a zero vector has the cosine 0 with everything, and a finite gradient


def unit(vectors: Tensor) -> Tensor:
    return vectors * vectors.square().sum(dim=-1, keepdim=True).clamp(min=_LEAST_SQUARE).rsqrt()


class Perspectives(nn.Module):
    """`m_k = cosine(W_k ∘ a, W_k ∘ b)`, whose numerator is `(a ∘ b) · W_k²`."""

    def __init__(self, width: int, perspectives: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(perspectives, width) * 0.15)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        """Two of (..., width), which may broadcast, to (..., perspectives)."""
        return linear(a * b, self.weight.square()) * self._scales(a) * self._scales(b)

    def every_pair(self, a: Tensor, b: Tensor) -> Tensor:
        """(batch, n, width) and (batch, m, width) to (batch, n, m, perspectives)."""
        if a.shape[1] < b.shape[1]:  # the shorter is the one to copy for each perspective
            return self.every_pair(b, a).transpose(1, 2)
        weighed = (b[:, :, None] * self.weight.square()).flatten(1, 2)
        products = (a @ weighed.mT).view(*a.shape[:2], b.shape[1], -1)
        return products * self._scales(a)[:, :, None] * self._scales(b)[:, None]

    def _scales(self, vectors: Tensor) -> Tensor:
        return linear(vectors.square(), self.weight.square()).clamp(min=_LEAST_SQUARE).rsqrt()


class Matching(nn.Module):
    """The four strategies, for the states of one of the encoder's two LSTMs."""

    def __init__(
        self, width: int, perspectives: int, strategies: Sequence[Strategy], leftward: bool
    ) -> None:
        super().__init__()
        self.leftward = leftward
        self.strategies = nn.ModuleDict({n: Perspectives(width, perspectives) for n in strategies})

    def forward(
        self, p: Tensor, q: Tensor, in_p: Tensor, in_q: Tensor
    ) -> tuple[list[Tensor], list[Tensor]]:
        """For P against Q, and for Q against P: (batch, length, perspectives) a strategy."""
        cosines = unit(p) @ unit(q).mT
        of_p, of_q = [], []
        for strategy, match in self.strategies.items():
            assert isinstance(match, Perspectives)
            if strategy == "max-pooling":
                pairs = match.every_pair(p, q)
                of_p.append(block(pairs, in_q[:, None, :, None]).max(dim=2).values)
                of_q.append(block(pairs, in_p[:, :, None, None]).max(dim=1).values)
            else:
                of_p.append(match(p, self._counterpart(strategy, cosines, q, in_q)))
                of_q.append(match(q, self._counterpart(strategy, cosines.mT, p, in_p)))
        return of_p, of_q

    def _counterpart(self, strategy: str, cosines: Tensor, other: Tensor, keep: Tensor) -> Tensor:
        """The vector that each word is matched with: (batch, length or 1, width)."""
        if strategy == "attentive":
            weights = cosines * keep[:, None]
            # The paper divides by this sum, which can be 0. A cosine feels only its sign.
            return torch.where(weights.sum(dim=-1, keepdim=True) < 0, -weights, weights) @ other
        if strategy == "full":
            last = keep.sum(dim=1, keepdim=True) - 1
            chosen = torch.zeros_like(last) if self.leftward else last
        else:
            chosen = block(cosines, keep[:, None]).argmax(dim=-1)
        return other.gather(1, chosen[..., None].expand(-1, -1, other.shape[-1]))
