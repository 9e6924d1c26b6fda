import math

import pytest

from slqa.reading.features import FEATURES, find_traits, manual_features
from slqa.text.sentences import number_sentences
from slqa.text.words import split_words


def traits(text):
    words = split_words(text)
    return find_traits(words, number_sentences(words))


def test_each_feature():
    passage = traits("The bridge opened in 1932. Bridges rust")
    features = manual_features(traits("When did the bridge open fully?"), passage)
    twice, most, one = math.log(2) / 2, 2 / 3, 1 / 3
    expected = {
        "capitalised": [1, 0, 0, 0, 0, 0, 1, 0],
        "has a digit": [0, 0, 0, 0, 1, 0, 0, 0],
        "is punctuation": [0, 0, 0, 0, 0, 1, 0, 0],
        "log frequency in the passage": [0, twice, 0, 0, 0, 0, twice, 0],
        "in the question as written": [0, 1, 0, 0, 0, 0, 0, 0],
        "in the question in lower case": [1, 1, 0, 0, 0, 0, 0, 0],
        "in the question by stem": [1, 1, 1, 0, 0, 0, 1, 0],
        "in the question with a neighbour": [1, 1, 1, 0, 0, 0, 0, 0],
        "share of the question in its sentence": [most] * 6 + [one] * 2,
        "share of the question in the passage": [most] * 8,
    }
    for name, column in zip(FEATURES, features.T, strict=True):
        assert column.tolist() == pytest.approx(expected[name]), name
