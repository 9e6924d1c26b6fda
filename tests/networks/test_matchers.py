"""What holds of every matcher's network."""

import pytest
import torch

from slqa.networks.iarnn import AnswerSelector
from tiny_matchers import BIMPMS, SELECTORS, alone, random_matcher, random_sentences, run

FIRSTS, SECONDS = random_sentences([5, 1, 8, 3], 1), random_sentences([2, 9, 4, 1], 2)

every_network = pytest.mark.parametrize("variant", BIMPMS + SELECTORS, ids=str)


@every_network
def test_batch_equals_single(variant):
    network = random_matcher(**variant)
    singles = [run(network, alone(FIRSTS, row), alone(SECONDS, row)) for row in range(4)]
    torch.testing.assert_close(run(network, FIRSTS, SECONDS), torch.cat(singles))


@every_network
def test_every_weight_gets_a_gradient_even_in_mixed_precision(variant):
    network = random_matcher(**variant).train()
    if variant.get("occam"):
        network.occam.weight.data *= 20  # under its floor, n_p has no gradient
    for mixed in (False, True):
        network.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            loss = run(network, FIRSTS, SECONDS).sum()
            if isinstance(network, AnswerSelector):
                encoded = network.encode(FIRSTS, True), network.encode(SECONDS, False)
                loss = loss + network.select(*encoded).penalty.sum()
        loss.backward()
        for name, weight in network.named_parameters():
            assert weight.grad is not None and 0 < weight.grad.abs().sum() < torch.inf, name
