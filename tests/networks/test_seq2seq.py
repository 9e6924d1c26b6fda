"""The encoder and decoder against their equations, written a word at a time."""

import numpy as np
import pytest
import torch

from slqa.networks.seq2seq import END, START, EncoderDecoder
from tiny_matchers import plain, plain_bilstm, plain_lstm

SOURCES = torch.tensor([[5, 6, 7, 8, END], [9, END, 0, 0, 0]])
PREVIOUS = torch.tensor([[START, 4, 5], [START, 6, 0]])


@pytest.fixture(params=[True, False], ids=["attention", "fixed vector"])
def network(request):
    torch.manual_seed(0)
    network = EncoderDecoder(10, 8, 3, attention=request.param).eval()
    for weight in network.state_dict().values():
        weight.add_(torch.randn_like(weight) * 0.5)
    return network


def plain_logits(network, source, previous):
    table = plain(network.target_words)
    rightward, leftward = plain_bilstm(
        network.encoder, plain(network.source_words)[source] * 6**0.5
    )
    states, summary = np.hstack([rightward, leftward]), np.append(rightward[-1], leftward[0])
    for s in plain_lstm(network.decoder, table[previous] * 6**0.5, summary):
        context = summary
        if network.attention:
            a = np.array([np.exp(plain(network.attention.weight) @ s @ h) for h in states])
            context = sum(weight * h for weight, h in zip(a / a.sum(), states, strict=True))
        mixed = plain(network.combine.weight) @ np.append(context, s) + plain(network.combine.bias)
        yield table @ np.tanh(mixed) + plain(network.prior)


def test_each_row_of_a_batch_is_the_equations(network):
    logits = network.logits(network.decode(network.encode(SOURCES), PREVIOUS).outputs)
    for got, *rows in zip(logits, SOURCES.numpy(), PREVIOUS.numpy(), strict=True):
        expected = list(plain_logits(network, *(row[row > 0] for row in rows)))
        np.testing.assert_allclose(plain(got[: len(expected)]), expected, atol=1e-5)


@pytest.mark.parametrize("ending", [0, -99])
def test_translating_takes_the_likeliest_word_until_the_end_or_the_limit(network, ending):
    network.prior.data[END] += ending
    for got, source in zip(network.translate(SOURCES), SOURCES.numpy(), strict=True):
        source, written = source[source > 0], [START]
        while len(written) <= 2 * len(source) + 10:
            word = int(list(plain_logits(network, source, written))[-1].argmax())
            if word == END:
                break
            written.append(word)
        assert got == written[1:]


def test_every_weight_gets_a_gradient(network):
    network.logits(
        network.decode(network.encode(SOURCES), PREVIOUS).outputs
    ).square().sum().backward()
    assert all(weight.grad.abs().sum() > 0 for weight in network.parameters())
