"""BiMPM against its paper's equations, written as loops over words and perspectives."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from slqa.networks.perspectives import Matching
from slqa.runtime.matcher_description import STRATEGIES
from tiny_matchers import (
    BIMPMS,
    cosine,
    plain,
    plain_bilstm,
    plain_lstm,
    random_matcher,
    random_sentences,
    run,
)


def f_m(a, b, perspectives):
    return np.array([cosine(w * a, w * b) for w in plain(perspectives.weight)])


def plain_match(strategy, word, other, perspectives, leftward):
    alphas = [cosine(word, h) for h in other]
    if strategy == "full":
        return f_m(word, other[0 if leftward else -1], perspectives)
    if strategy == "max-pooling":
        return np.max([f_m(word, h, perspectives) for h in other], axis=0)
    if strategy == "attentive":
        mean = sum(alpha * h for alpha, h in zip(alphas, other, strict=True)) / sum(alphas)
        return f_m(word, mean, perspectives)
    return f_m(word, other[np.argmax(alphas)], perspectives)


@pytest.mark.parametrize("leftward", [False, True])
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("all_negative", [False, True])
def test_a_strategy_is_its_equation_whatever_the_padding(strategy, leftward, all_negative):
    torch.manual_seed(1)
    matching, p, q = (
        Matching(5, 3, [strategy], leftward),
        torch.randn(2, 6, 5),
        torch.randn(2, 4, 5),
    )
    if all_negative:  # so that a pad's cosine, of 0 or more, would win any maximum
        p, q = p.abs(), -q.abs()
        p[1, 2:], q[0, 3:] = 0, 1
    in_p, in_q = (
        torch.arange(6) < torch.tensor([[6], [2]]),
        torch.arange(4) < torch.tensor([[3], [4]]),
    )
    (of_p,), (of_q,) = matching(p, q, in_p, in_q)
    for row in range(2):
        words = plain(p[row, in_p[row]]), plain(q[row, in_q[row]])
        for got, own, other in ((of_p, *words), (of_q, *words[::-1])):
            weights = matching.strategies[strategy]
            expected = [plain_match(strategy, word, other, weights, leftward) for word in own]
            np.testing.assert_allclose(plain(got[row, : len(own)]), expected, atol=1e-5)


def test_zero_vectors_and_cosines_that_sum_to_zero_stay_finite():
    matching = Matching(2, 3, STRATEGIES, False)
    p = torch.tensor([[[1.0, 0], [0, 0]]], requires_grad=True)
    q = torch.tensor([[[1.0, 1], [-1, 1]]], requires_grad=True)
    keep = torch.ones(1, 2, dtype=torch.bool)
    of_p, of_q = matching(p, q, keep, keep)
    torch.cat(of_p + of_q).sum().backward()
    gradients = [tensor.grad for tensor in (p, q, *matching.parameters())]
    assert all(tensor.isfinite().all() for tensor in (*of_p, *of_q, *gradients))


def test_no_tensor_has_both_lengths_and_the_hidden_size():
    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            result = function(*arguments, **options or {})
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    p, q = (torch.randn(1, length, 50, requires_grad=True) for length in (40, 30))
    with Watch():
        of_p, of_q = Matching(50, 4, STRATEGIES, False)(p, q, p[..., 0] < 99, q[..., 0] < 99)
        torch.cat(of_p + of_q, dim=1).sum().backward()
    assert max(sizes) == 30 * 4 * 50  # the shorter text, once for each perspective


def plain_bimpm(network, first, second):
    settings = network.settings

    def read(texts):
        words, frozen = network.words(texts)
        words = plain(words[0])
        if characters := network.words.characters:
            table = plain(characters.embedding.weight)
            for word, row in zip(words, texts.spellings[texts.spelt[0]].numpy(), strict=True):
                word[-settings.characters :] = plain_lstm(characters.lstm, table[row[row > 0]])[-1]
        direct = [plain(source[0]) for source in frozen] if settings.direct_matching else []
        units = [d / np.linalg.norm(d, axis=1, keepdims=True) for d in direct]
        return plain_bilstm(network.encoder, words), units

    def affine(layer, x):
        return plain(layer.weight) @ x + plain(layer.bias)

    p, q = read(first), read(second)
    direct = zip(p[1], q[1], network.direct, strict=True)
    summary = [f_m(a.mean(axis=0), b.mean(axis=0), weights) for a, b, weights in direct]
    for direction in settings.directions:
        (own, own_units), (other, other_units) = (p, q) if direction == "p-to-q" else (q, p)
        matches = []
        for i in range(len(own[0])):
            values = [
                plain_match(strategy, own[way][i], other[way], weights, leftward=way)
                for way in range(2)
                for strategy, weights in network.matching[way].strategies.items()
            ]
            for a, b in zip(own_units, other_units, strict=True):
                values.append([max(b @ a[i]), np.mean(b @ a[i])])
            if network.carry:
                values.append(np.tanh(affine(network.carry, np.append(own[0][i], own[1][i]))))
            matches.append(np.concatenate(values))
        rightward, leftward = plain_bilstm(network.aggregator, matches)
        summary += [rightward[-1], leftward[0]]
    return affine(network.output, np.tanh(affine(network.decide, np.concatenate(summary))))


@pytest.mark.parametrize("variant", BIMPMS, ids=str)
def test_the_network_is_its_equations(variant):
    network = random_matcher(3, **variant)
    first, second = random_sentences([4], 1), random_sentences([6], 2)
    expected = plain_bimpm(network, first, second)
    np.testing.assert_allclose(plain(run(network, first, second)[0]), expected, atol=1e-5)


def test_the_papers_model_matches_with_eight_values_a_perspective():
    assert random_matcher(perspectives=7).aggregator.rightward.input_size == 8 * 7
