"""The reader's losses."""

import torch
from torch import Tensor

from slqa.networks.masking import block
from slqa.training.batches import NO_ANSWER
from slqa.training.recipe import TrainingSettings


def span_loss(
    logits: Tensor, question_rows: Tensor, spans: Tensor, settings: TrainingSettings
) -> Tensor:
    """Equation 22 for each question, with one softmax over its passages and "no answer".

    Sharing the softmax (Clark and Gardner, 2018) makes logits compare across passages. A second
    term asks for "no answer", whose logit is 0, when the negative passage is all there is.

    `logits` is (pairs, 2, length), ordered as in `Batch`. The result is (questions,).
    """
    count = len(spans)
    masses = logits.logsumexp(dim=-1)  # (pairs, 2)
    negative_or_null = torch.zeros_like(masses[:count]).index_copy(
        0, question_rows[count:], torch.nn.functional.softplus(masses[count:])
    )
    right = logits[:count].gather(2, spans.clamp(min=0)[..., None]).squeeze(2)
    right = right.masked_fill(spans == NO_ANSWER, 0)
    shared = torch.logaddexp(masses[:count], negative_or_null) - right
    return (_weigh(shared, settings) + settings.null_weight * negative_or_null).sum(dim=1)


def mention_loss(logits: Tensor, mentions: Tensor, settings: TrainingSettings) -> Tensor:
    """Equation 22 for distant labels: the chances of all mentions add up (Clark and Gardner, 2018).

    `logits` is (questions, 2, words), over all of a question's paragraphs, and `mentions` marks
    their first and last words. Where there is none, "no answer" is right.
    """
    right = block(logits, mentions).logsumexp(dim=-1).masked_fill(~mentions.any(dim=-1), 0)
    everything = torch.nn.functional.softplus(logits.logsumexp(dim=-1))
    return _weigh(everything - right, settings).sum(dim=1)


def _weigh(surprise: Tensor, settings: TrainingSettings) -> Tensor:
    """Cross-entropy, `-log p`, plus focal loss, `-(1 - p)^gamma log p` (Lin et al., 2017)."""
    loss = settings.cross_entropy_weight * surprise
    if not settings.focal_weight:
        return loss
    missed = (-torch.expm1(-surprise)).clamp(min=1e-12)  # a root's slope at 0 is infinite
    return loss + settings.focal_weight * missed.pow(settings.focal_gamma) * surprise
