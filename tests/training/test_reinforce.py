import numpy as np
import pytest
import torch

from slqa.metrics.squad import f1
from slqa.networks.masking import block
from slqa.training.reinforce import reinforce_loss

PASSAGES = [["in", "old", "Oslo", "town", "today"], ["it", "rained", "hard"]]
REFERENCES = [["town today"], []]
LONGEST = 3


def reward(row, span):
    return f1(" ".join(PASSAGES[row][span[0] : span[1] + 1]) if span else "", REFERENCES[row])


@pytest.fixture
def scores():
    return torch.randn(2, 2, 5, generator=torch.Generator().manual_seed(1), requires_grad=True)


def padded(scores):
    return block(scores, (torch.arange(5) < torch.tensor([[5], [3]]))[:, None])


def policy(scores, row, may_abstain):
    weights = {}
    for first in range(len(PASSAGES[row])):
        for last in range(first, min(first + LONGEST, len(PASSAGES[row]))):
            weights[first, last] = (scores[row, 0, first] + scores[row, 1, last]).exp()
    if may_abstain:
        weights[None] = torch.tensor(1.0)
    return {span: weight / sum(weights.values()) for span, weight in weights.items()}


@pytest.mark.parametrize("may_abstain", [False, True])
def test_many_samples_give_the_exact_gradient_of_expected_f1(scores, may_abstain):
    exact = sum(
        1 - sum(p * reward(row, span) for span, p in policy(scores, row, may_abstain).items())
        for row in range(2)
    )
    draws = np.tile((np.arange(2000) + 0.5) / 2000, (2, 1))
    estimate = reinforce_loss(padded(scores), draws, reward, LONGEST, may_abstain).sum()
    assert estimate.item() == pytest.approx(exact.item(), abs=2e-3)
    (expected,), (gradient,) = (torch.autograd.grad(loss, scores) for loss in (exact, estimate))
    assert expected.abs().max() > 0.05
    torch.testing.assert_close(gradient, expected, atol=2e-3, rtol=0)


def test_a_sample_counts_by_how_far_it_beats_the_greedy_span(scores):
    chances = policy(scores, 0, False)
    greedy = max(chances, key=lambda span: chances[span].item())
    assert reward(0, greedy) > 0
    below = 0
    for span, chance in chances.items():
        draw, below = below + chance.item() / 2, below + chance.item()
        plain = -(reward(0, span) - reward(0, greedy)) * chance.log()
        loss = reinforce_loss(scores[:1], np.array([[draw]]), reward, LONGEST, False)
        expected = torch.autograd.grad(plain, scores, retain_graph=True)
        torch.testing.assert_close(torch.autograd.grad(loss, scores), expected)
