import math

import pytest
import torch

from slqa.training.batches import NO_ANSWER
from slqa.training.losses import mention_loss, span_loss
from slqa.training.recipe import TrainingSettings


@pytest.mark.parametrize(("plain", "focal", "gamma"), [(1, 0, 2), (0, 1, 2), (0.3, 0.6, 0.5)])
def test_one_softmax_covers_a_questions_passages_and_no_answer(plain, focal, gamma):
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
            chance = right / (1 + own + sum(negatives))
            loss -= (plain + focal * (1 - chance) ** gamma) * math.log(chance)
            loss -= 0.5 * math.log(1 / (1 + sum(negatives)))
        expected.append(loss)
    settings = TrainingSettings(cross_entropy_weight=plain, focal_weight=focal, focal_gamma=gamma)
    losses = span_loss(logits, torch.tensor(owners), torch.tensor(spans), settings)
    assert losses.tolist() == pytest.approx(expected, abs=1e-5)


def test_the_chances_of_every_mention_add_up():
    logits = torch.randn(2, 2, 6, generator=torch.Generator().manual_seed(0), requires_grad=True)
    spans = [[(0, 1), (4, 4)], []]
    mentions, expected = torch.zeros(2, 2, 6, dtype=torch.bool), [0, 0]
    for question, side in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        weights = [math.exp(logit) for logit in logits[question, side].tolist()]
        words = [span[side] for span in spans[question]]
        mentions[question, side, words] = True
        right = sum(weights[word] for word in words) if words else 1
        expected[question] -= math.log(right / (1 + sum(weights)))
    losses = mention_loss(logits, mentions, TrainingSettings())
    assert losses.tolist() == pytest.approx(expected, abs=1e-5)
    losses.sum().backward()
    assert (logits.grad < 0).equal(mentions)


def test_a_certain_answer_has_a_finite_focal_gradient():
    logits = torch.tensor([[[90.0, 0], [90, 0]]], requires_grad=True)
    settings = TrainingSettings(focal_weight=1, focal_gamma=0.5)
    span_loss(logits, torch.tensor([0]), torch.tensor([[0, 0]]), settings).backward()
    assert logits.grad.abs().max() < 1e-6
