"""The matchers in the package, on cases that any useful model gets right."""

import math

import pytest

from slqa import Matcher

SENTENCES = [
    "The bridge was designed by John Bradfield.",
    "The bridge opened in 1932.",
    "The bridge is 1,149 metres long.",
    "Boil the rice for ten minutes.",
]


@pytest.fixture(scope="module")
def ranker():
    return Matcher.load("ranker")


@pytest.fixture(scope="module")
def entailment():
    return Matcher.load("entailment")


def test_the_ranker_finds_the_sentence_that_answers(ranker):
    questions = ["Who designed the bridge?", "when did the bridge open", "How long is the bridge?"]
    for index, question in enumerate(questions):
        best, second, *_ = ranker.rank(question, SENTENCES)
        assert best.index == index and best.score > 0.5 > second.score


def test_entailment_tells_its_three_labels_apart(entailment):
    hypotheses = {
        "A man is playing an instrument.": "entailment",
        "A man is playing a song for his wife.": "neutral",
        "A man is sleeping in his bed.": "contradiction",
    }
    found = entailment.predict([("A man plays a guitar on a stage.", h) for h in hypotheses])
    assert [match.label for match in found] == list(hypotheses.values())


def test_odd_pairs_get_finite_scores(entailment):
    for match in entailment.predict([("zzqx", "qqzv"), ("a", "a"), ("", "a")]):
        assert math.isclose(sum(match.scores.values()), 1)
