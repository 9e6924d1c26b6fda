"""Losses for ranking. Arguments are (queries, candidates), and results are (queries,).

Every query has a `right` candidate and a `wrong` one. Padding is neither.
"""

from torch import Tensor
from torch.nn.functional import softplus

from slqa.networks.masking import block


def hinge_loss(cosines: Tensor, right: Tensor, wrong: Tensor, margin: float) -> Tensor:
    """IARNN's `max(0, M − cos(q, a+) + cos(q, a−))`, as a mean over every such triple."""
    shortfalls = (margin - cosines[:, :, None] + cosines[:, None]).relu()
    triples = right[:, :, None] & wrong[:, None]
    return (shortfalls * triples).sum(dim=(1, 2)) / triples.sum(dim=(1, 2))


def pointwise_loss(logits: Tensor, right: Tensor, wrong: Tensor) -> Tensor:
    """BiMPM's cross-entropy of each pair alone, which makes scores compare across queries."""
    return mean_over(softplus(logits) - logits * right, right | wrong)


def listwise_loss(logits: Tensor, right: Tensor, wrong: Tensor) -> Tensor:
    """The cross-entropy of choosing a right candidate from among them all."""
    return block(logits, right | wrong).logsumexp(dim=1) - block(logits, right).logsumexp(dim=1)


def mean_over(values: Tensor, keep: Tensor) -> Tensor:
    return (values * keep).sum(dim=1) / keep.sum(dim=1)
