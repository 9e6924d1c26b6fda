"""A matcher's explanation against the PyTorch networks."""

import numpy as np
import pytest
import torch

from slqa import InputError, Matcher, explain
from slqa.networks.perspectives import unit
from slqa.runtime.language_model import LanguageModel
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.lessons import Labelled
from tiny_matchers import ENTAILMENT, SELECTORS, random_matcher, write_matcher

PAIR = "Who wrote the book?", "Ottoline Marsh wrote it in Oslo."


def encoded(network, language_model):
    lessons = [[Labelled(*PAIR, 0)]]
    corpus = PairCorpus(lessons, LanguageModel(language_model, 1), network.settings, 1000)
    texts = (corpus.sentences(np.array([n]), torch.device("cpu")) for n in range(2))
    return [network.encode(text, first=not n) for n, text in enumerate(texts)]


@pytest.fixture(scope="module")
def bimpm(tiny_language_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained") / "m"
    return Matcher.load(write_matcher(folder, tiny_language_model, ENTAILMENT))


@torch.no_grad()
def test_bimpm_shows_its_cosines(bimpm, tiny_language_model):
    seen = explain(*PAIR, bimpm)
    texts = encoded(random_matcher(len(ENTAILMENT)), tiny_language_model)
    p, q = (unit(torch.cat(text.parts[0].chunk(2, dim=-1))) for text in texts)
    np.testing.assert_allclose(seen.alignments, p @ q.mT, atol=2e-3)
    assert seen.alignments.shape == (2, len(seen.question_words), len(seen.context_words))
    assert [seen.match] == bimpm.predict([PAIR])
    assert seen.word_weights is seen.answer is None
    assert seen.html().count("<img") == 2


@torch.no_grad()
@pytest.mark.parametrize("variant", SELECTORS[:5], ids=str)
def test_a_selector_shows_its_word_weights(variant, tiny_language_model, tmp_path):
    seen = explain(*PAIR, write_matcher(tmp_path / "m", tiny_language_model, **variant))
    assert seen.alignments is None
    if variant["model"] == "gru":
        assert seen.word_weights is None and "no attention" in seen.html()
        return
    network = random_matcher(**variant)
    expected = network.select(*encoded(network, tiny_language_model)).weights[0]
    np.testing.assert_allclose(seen.word_weights, expected, atol=1e-3)
    assert "Word weights" in seen.html()


def test_blank_and_long_texts(bimpm):
    seen = explain(PAIR[0], " ", bimpm)
    assert (seen.match, seen.context_words, seen.alignments) == (None, [], None)
    assert "no words" in seen.html()
    with pytest.raises(InputError, match="question is empty"):
        explain("", PAIR[1], bimpm)
    with pytest.raises(InputError, match="context is longer than the limit of 1,000"):
        explain(PAIR[0], "a " * 1001, bimpm)
