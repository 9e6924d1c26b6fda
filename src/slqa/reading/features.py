"""The manual features of equation 13, computed from hashes so that no question loops over words."""

from functools import lru_cache
from zlib import crc32

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.text.terms import is_content, stem
from slqa.text.words import Words

#: The columns of a text's traits, which are all that the features need of it: (words, 8).
FORM, LOWER, STEM, CONTENT, CAPITAL, DIGIT, PUNCTUATION, SENTENCE = range(8)

FEATURES = (
    "capitalised",
    "has a digit",
    "is punctuation",
    "log frequency in the passage",
    "in the question as written",
    "in the question in lower case",
    "in the question by stem",
    "in the question with a neighbour",
    "share of the question in its sentence",
    "share of the question in the passage",
)


def find_traits(words: Words, sentences: Ints) -> Ints:
    by_word = np.array(list(map(_word_traits, words.forms)), np.int64).reshape(-1, SENTENCE)
    return np.column_stack([by_word, sentences])


def manual_features(question: Ints, passage: Ints) -> Floats:
    """From the traits of a question and of a passage to (passage words, `FEATURES`)."""
    features = np.zeros((len(passage), len(FEATURES)), np.float32)
    features[:, :3] = passage[:, CAPITAL:SENTENCE]
    stems = passage[:, STEM]
    ordered = np.sort(stems)
    features[:, 3] = np.log(ordered.searchsorted(stems, "right") - ordered.searchsorted(stems)) / 2

    for column, key in ((4, FORM), (5, LOWER)):
        features[:, column] = (question[:, key, None] == passage[:, key]).any(axis=0)
    same = question[:, STEM, None] == stems  # (question words, passage words)
    features[:, 6] = same.any(axis=0)
    pairs = (same[:-1, :-1] & same[1:, 1:]).any(axis=0)
    features[:-1, 7] = pairs
    features[1:, 7] = np.maximum(features[1:, 7], pairs)

    content = same[question[:, CONTENT] == 1]
    if len(content):
        sentences = passage[:, SENTENCE] - passage[0, SENTENCE]
        firsts = sentences.searchsorted(np.arange(sentences[-1] + 1))
        found = np.logical_or.reduceat(content, firsts, axis=1)  # (content words, sentences)
        features[:, 8] = (found.sum(axis=0) / len(content))[sentences]
        features[:, 9] = found.any(axis=1).sum() / len(content)
    return features


@lru_cache(maxsize=1 << 16)
def _word_traits(form: str) -> tuple[int, ...]:
    return (
        *(crc32(key.encode()) for key in (form, form.lower(), stem(form))),
        is_content(form),
        form[:1].isupper(),
        any(map(str.isdigit, form)),
        not any(map(str.isalnum, form)),
    )
