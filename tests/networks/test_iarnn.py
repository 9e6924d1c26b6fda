"""The seven answer selectors against their paper's equations, written a word at a time."""

import numpy as np
import pytest

from tiny_matchers import SELECTORS, cosine, plain, random_matcher, random_sentences, sigmoid


def plain_gru(network, words, model="gru", r_q=None):
    """Each word's states, and its weight, as a mean over the two directions."""
    hidden, scale = network.settings.hidden, words.shape[1] ** -0.5
    states, weights = [], []
    for way, order in enumerate((1, -1)):
        w_xz, w_xf, w_xh = np.split(plain(network.gru.of_word[way]).T, 3)
        w_hz, w_hf = np.split(plain(network.gru.gates[way]).T, 2)
        w_hh, h, steps = plain(network.gru.candidate[way]).T, np.zeros(hidden), []
        for x in words[::order]:
            alpha, to_z, to_f = 1, 0, 0
            if model == "iarnn-word":
                alpha = sigmoid(r_q @ plain(network.of_question.weight).T @ x * scale)
            elif model == "iarnn-context":
                m_qc = np.split(plain(network.of_question.weight), 2)[way]
                alpha = sigmoid((plain(network.of_state[way]) @ h + m_qc @ r_q) @ x * scale)
            elif model == "iarnn-gate":
                m_qz, m_qf = np.split(plain(network.of_question.weight), 4)[2 * way : 2 * way + 2]
                to_z, to_f = m_qz @ r_q, m_qf @ r_q
            x = alpha * x
            z = sigmoid(w_xz @ x + w_hz @ h + to_z)
            f = sigmoid(w_xf @ x + w_hf @ h + to_f)
            h = (1 - z) * h + z * np.tanh(w_xh @ x + w_hh @ (f * h))
            steps.append((h, z.mean() if model == "iarnn-gate" else alpha))
        states.append([h for h, _ in steps[::order]])
        weights.append([weight for _, weight in steps[::order]])
    return np.hstack(states), np.mean(weights, axis=0)


def plain_selection(network, question, answer):
    model = network.settings.model
    question, answer = (plain(network.words(texts)[0][0]) for texts in (question, answer))
    r_q = plain_gru(network, question)[0].mean(axis=0)
    states, weights = plain_gru(network, answer, model, r_q)
    r_a = states.mean(axis=0)
    if model == "gru":
        weights = weights / len(answer)
    if model == "oarnn":
        layers = network.of_answer, network.of_question, network.score
        w_hm, w_qm, w_ms = (plain(layer.weight) for layer in layers)
        weights = np.array([np.exp(w_ms[0] @ np.tanh(w_hm @ h + w_qm @ r_q)) for h in states])
        weights /= weights.sum()
        r_a = sum(s * h for s, h in zip(weights, states, strict=True))
    n_p = max(plain(network.occam.weight)[0] @ r_q, 0.05) if network.settings.occam else 0
    return cosine(r_q, r_a), weights, n_p * weights.sum()


@pytest.mark.parametrize("variant", SELECTORS, ids=str)
def test_a_model_is_its_equations(variant):
    network = random_matcher(**variant)
    question, answer = random_sentences([4], 1), random_sentences([7], 2)
    for _ in range(2):
        got = network.select(network.encode(question, True), network.encode(answer, False))
        for mine, expected in zip(got, plain_selection(network, question, answer), strict=True):
            np.testing.assert_allclose(plain(mine[0]), expected, atol=1e-5, rtol=1e-5)
        if network.settings.occam:  # so that n_p is tried on each side of its floor
            network.occam.weight.data *= -20
