"""The network against the paper's equations, written as plain loops over single words."""

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from slqa.reading.features import FEATURES
from tiny_models import LAYERS, VARIANTS, WIDTH, random_network


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(scores):
    powers = np.exp(np.array(scores) - max(scores))
    return powers / powers.sum()


def weighted_sum(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


class Paper:
    def __init__(self, network):
        self.settings = network.settings
        self.w = {name: tensor.double().numpy() for name, tensor in network.state_dict().items()}

    def affine(self, name, x):
        return self.w[f"{name}.weight"] @ x + self.w[f"{name}.bias"]

    def lstm(self, name, words):
        w_ih, w_hh, b_ih, b_hh = (
            self.w[f"{name}.{part}_l0"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        h = c = np.zeros(w_hh.shape[1])
        states = []
        for x in words:
            i, f, g, o = np.split(w_ih @ x + b_ih + w_hh @ h + b_hh, 4)
            c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
            h = sigmoid(o) * np.tanh(c)
            states.append(h)
        return states

    def bilstm(self, name, words):
        leftward = self.lstm(f"{name}.leftward", words[::-1])[::-1]
        rightward = self.lstm(f"{name}.rightward", words)
        return [np.concatenate(pair) for pair in zip(rightward, leftward, strict=True)]

    def projection(self, name, x):
        x = self.affine(f"{name}.linear", x)
        x = (x - x.mean()) / np.sqrt(x.var() + 1e-5)
        return x * self.w[f"{name}.norm.weight"] + self.w[f"{name}.norm.bias"]

    def encode(self, vectors, states):
        """Equations 1 and 2: u_t = [BiLSTM([e_t, c_t]), c_t]."""
        e = [self.projection("vectors", vector) for vector in vectors]
        if not self.settings.language_model:
            return [np.concatenate(pair) for pair in zip(self.bilstm("encoder", e), e, strict=True)]
        standard = (states - self.w["mix.mean"]) / self.w["mix.spread"]
        shares = softmax(self.w["mix.scores"])
        c = [self.projection("states", weighted_sum(shares, x)) for x in standard.swapaxes(0, 1)]
        read = self.bilstm("encoder", [np.concatenate(pair) for pair in zip(e, c, strict=True)])
        return [np.concatenate(pair) for pair in zip(read, c, strict=True)]

    def fuse(self, name, x, y):
        """Equations 10 to 12 and 23 to 25."""
        kernel, both = self.settings.fusion, np.concatenate([x, y, x * y, x - y])
        if kernel == "concat":
            return np.concatenate([x, y])
        m = np.tanh(self.affine(f"{name}.project", both))
        if kernel == "projection":
            return m
        if kernel == "scalar":
            gate = self.w[f"{name}.share"]
        else:
            gate = sigmoid(self.affine(f"{name}.gate", both))
            assert len(gate) == (1 if kernel == "vector" else len(x))
        return gate * m + (1 - gate) * x

    def similarity(self, q, p):
        """Equation 3, and the other functions of table 5."""
        function, root = self.settings.attention, np.sqrt(len(q))
        if function == "dot":
            return q @ p / root
        if function == "bilinear":
            w_lin = self.w["co_attention.project.weight"]
            return np.maximum(w_lin @ q, 0) @ np.maximum(w_lin @ p, 0) / root
        w = self.w["co_attention.sides"].flatten()
        if function == "linear":
            return w @ np.concatenate([p, q])
        w = np.concatenate([w, self.w["co_attention.of_product"] / root])
        return w @ np.concatenate([p, q, p * q])

    def logits(self, question, passage, features):
        settings, s = self.settings, self.similarity
        u_q, u_p = self.encode(*question), self.encode(*passage)
        q_tilde = [weighted_sum(softmax([s(q, p) for q in u_q]), u_q) for p in u_p]  # 4, 5
        p_tilde = [weighted_sum(softmax([s(q, p) for p in u_p]), u_p) for q in u_q]  # 6, 7
        p_fused = [self.fuse("passage_fusion", *pair) for pair in zip(u_p, q_tilde, strict=True)]

        if settings.manual_features:
            p_fused = [np.concatenate(pair) for pair in zip(p_fused, features, strict=True)]
        d = self.bilstm("passage_reader", p_fused)  # 13
        if not settings.multi_hop:
            d = self.bilstm("plain_reader", d)
        elif settings.self_matching:
            w_l = self.w["self_attention.bilinear.weight"].T / np.sqrt(len(d[0]))
            d_tilde = [weighted_sum(softmax([x @ w_l @ y for y in d]), d) for x in d]  # 14, 15
            d = [self.fuse("self_fusion", *pair) for pair in zip(d, d_tilde, strict=True)]  # 16
        d_final = self.bilstm("passage_rereader", d)  # 17
        if not settings.bilinear_match:
            return [[w @ x for x in d_final] for w in self.w["pointer.weight"]]

        q_fused = [self.fuse("question_fusion", *pair) for pair in zip(u_q, p_tilde, strict=True)]
        q_final = self.bilstm("question_reader", q_fused)
        if settings.multi_hop:
            gamma = softmax([self.w["question_pooling.score.weight"][0] @ x for x in q_final])  # 18
            q = weighted_sum(gamma, q_final)  # 19
        else:
            q = np.concatenate([q_final[-1][: settings.hidden], q_final[0][settings.hidden :]])
        return [[q @ w.T @ x for x in d_final] for w in np.split(self.w["match.weight"], 2)]


def random_pair(question_words, passage_words):
    question, passage = (
        (torch.randn(words, WIDTH), torch.randn(len(LAYERS), words, WIDTH))
        for words in (question_words, passage_words)
    )
    return question, passage, torch.rand(passage_words, len(FEATURES))


def run(network, pairs):
    """Padding is filled with a large value, which would show if it were read."""

    def pad(rows):
        return pad_sequence(rows, batch_first=True, padding_value=50)

    def encode(texts):
        lengths = torch.tensor([len(vectors) for vectors, _ in texts])
        states = pad([states.transpose(0, 1) for _, states in texts]).transpose(1, 2)
        keep = torch.arange(lengths.max()) < lengths[:, None]
        return network.encode(pad([vectors for vectors, _ in texts]), states, keep)

    questions, passages, features = zip(*pairs, strict=True)
    return network(encode(questions), encode(passages), pad(list(features)))


@pytest.mark.parametrize("lengths", [(4, 9), (9, 4), (1, 1)])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_logits_are_those_of_the_equations(variant, lengths):
    network = random_network(**variant)
    question, passage, features = pair = random_pair(*lengths)
    texts = ([part.double().numpy() for part in text] for text in (question, passage))
    expected = Paper(network).logits(*texts, features.numpy())
    np.testing.assert_allclose(run(network, [pair])[0].detach(), expected, atol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_pair_gets_the_same_logits_in_any_batch(variant):
    network = random_network(**variant)
    short, long = random_pair(3, 5), random_pair(11, 300)
    together = run(network, [long, short])
    torch.testing.assert_close(together[1, :, :5], run(network, [short])[0], atol=1e-4, rtol=0)
    assert together[1, :, 5:].exp().sum() == 0


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_weight_gets_a_finite_gradient(variant):
    network = random_network(**variant).train()
    logits = run(network, [random_pair(3, 5), random_pair(6, 12)])
    logits.log_softmax(dim=-1)[:, :, 0].sum().backward()
    for name, weight in network.named_parameters():
        assert weight.grad.isfinite().all() and weight.grad.abs().sum() > 0, name
