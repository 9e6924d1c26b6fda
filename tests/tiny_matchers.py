"""Matchers of the real shape with a few random weights, and batches to feed them."""

import numpy as np
import torch
from msgspec.structs import replace

from slqa.datasets.pair_labels import RANKING_LABELS
from slqa.networks.matchers import build_matcher
from slqa.networks.word_inputs import Sentences
from slqa.runtime.folder import write_description, write_weights
from slqa.runtime.language_model import InputShape
from slqa.runtime.matcher_description import STRATEGIES, MatcherDescription, MatcherSettings
from tiny_models import LAYERS, WIDTH

SHAPE = InputShape(WIDTH, len(LAYERS), WIDTH)
NETWORK = MatcherSettings(projection=6, hidden=5, characters=4, perspectives=3, aggregation=4)
ENTAILMENT = ("entailment", "neutral", "contradiction")

ADDITIONS = {"direct_matching": True, "carried": 2}
#: The paper's model, its six ablations, and the other inputs.
BIMPMS = [
    {},
    *({"directions": (direction,)} for direction in ("p-to-q", "q-to-p")),
    *({"strategies": tuple(s for s in STRATEGIES if s != gone)} for gone in STRATEGIES),
    ADDITIONS,
    {"language_model": False, "characters": 0, "perspectives": 1, "direct_matching": True},
    {"word_vectors": False, "projection": 0, "carried": 2},
]
SELECTORS = [
    *({"model": model} for model in ("gru", "oarnn", "iarnn-word", "iarnn-context", "iarnn-gate")),
    *({"model": model, "occam": True} for model in ("iarnn-word", "iarnn-context")),
]


def random_matcher(outputs=1, shape=SHAPE, **settings):
    """No weight keeps its neat first value, so that a test notices each one."""
    torch.manual_seed(0)
    network = build_matcher(replace(NETWORK, **settings), shape, outputs).eval()
    for name, weight in network.state_dict().items():
        weight.add_((torch.rand_like if "spread" in name else torch.randn_like)(weight) * 0.3)
    return network


def write_matcher(folder, inputs, labels=None, shape=SHAPE, **settings):
    """A ranker, or with `labels` a classifier."""
    folder.mkdir(parents=True)
    network = random_matcher(len(labels) if labels else 1, shape, **settings)
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    description = MatcherDescription(
        language_model=inputs,
        network=network.settings,
        task="classify" if labels else "rank",
        labels=labels or RANKING_LABELS,
        weights_sha256=write_weights(folder, weights),
    )
    write_description(folder, description)
    return folder


def random_sentences(lengths, seed):
    """The padding is noise too, so that any leak shows."""
    torch.manual_seed(seed)
    size = len(lengths), max(lengths)
    spellings = torch.randint(1, 256, (9, 12)) * (torch.arange(12) < torch.arange(4, 13)[:, None])
    return Sentences(
        torch.randn(*size, WIDTH),
        torch.randn(size[0], len(LAYERS), size[1], WIDTH),
        spellings,
        torch.randint(9, size),
        torch.arange(size[1]) < torch.tensor(lengths)[:, None],
    )


def alone(texts, row):
    vectors, states, spellings, spelt, keep = texts
    rows, words = slice(row, row + 1), slice(int(keep[row].sum()))
    parts = vectors[rows, words], states[rows, :, words], spellings, spelt[rows, words]
    return Sentences(*parts, keep[rows, words])


def run(network, firsts, seconds):
    return network(network.encode(firsts, True), network.encode(seconds, False))


def plain(tensor):
    return tensor.detach().double().numpy()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def plain_lstm(lstm, words, state=None):
    """Each state of a one-layer `nn.LSTM`, by its equations."""
    of_word, of_state, *biases = map(plain, lstm.parameters())
    h = c = np.zeros(lstm.hidden_size) if state is None else state
    states = []
    for x in words:
        i, f, g, o = np.split(of_word @ x + of_state @ h + sum(biases), 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def plain_bilstm(bilstm, words):
    """The rightward states and the leftward, each in the order of the words."""
    return plain_lstm(bilstm.rightward, words), plain_lstm(bilstm.leftward, words[::-1])[::-1]
