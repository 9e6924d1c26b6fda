import math

import pytest
import torch

from slqa.training.batches import NO_ANSWER
from slqa.training.losses import span_loss


def test_one_softmax_covers_a_questions_passages_and_no_answer():
    logits = torch.randn(5, 2, 6, generator=torch.Generator().manual_seed(0))
    owners = [0, 1, 2, 2, 0]  # questions 2 and 0 also meet a negative passage
    spans = [[1, 3], [4, 4], [NO_ANSWER, NO_ANSWER]]
    expected = []
    for question, span in enumerate(spans):
        loss = 0
        for side, word in enumerate(span):
            own, *negatives = (
                sum(map(math.exp, logits[pair, side].tolist()))
                for pair, owner in enumerate(owners)
                if owner == question
            )
            right = 1 if word == NO_ANSWER else math.exp(logits[question, side, word])
            loss -= math.log(right / (1 + own + sum(negatives)))
            loss -= 0.5 * math.log(1 / (1 + sum(negatives)))
        expected.append(loss)
    losses = span_loss(logits, torch.tensor(owners), torch.tensor(spans), null_weight=0.5)
    assert losses.tolist() == pytest.approx(expected, abs=1e-5)
