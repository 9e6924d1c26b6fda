"""The manual features of equation 13, computed from hashes so that no question loops over words."""

from functools import lru_cache
from struct import Struct
from zlib import crc32

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.text.terms import is_content, stem
from slqa.text.words import Words

#: The columns of a text's traits, which are all that the features need of it: (words, 8).
FORM, LOWER, STEM, CONTENT, CAPITAL, DIGIT, PUNCTUATION, SENTENCE = range(8)
_ROW = Struct("8q")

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
    rows = bytearray().join(map(_word_traits, words.forms))
    traits = np.frombuffer(rows, np.int64).reshape(-1, SENTENCE + 1)
    traits[:, SENTENCE] = sentences
    return traits


def manual_features(question: Ints, passage: Ints) -> Floats:
    """From the traits of a question and of a passage to (passage words, `FEATURES`)."""
    features = np.zeros((len(passage), len(FEATURES)), np.float32)
    features[:, :3] = passage[:, CAPITAL:SENTENCE]
    keys = np.ascontiguousarray(passage[:, :CONTENT].T)
    stems = keys[STEM]
    ordered = np.sort(stems)
    features[:, 3] = np.log(ordered.searchsorted(stems, "right") - ordered.searchsorted(stems)) / 2

    equal = question[:, :CONTENT, None] == keys  # (question words, 3, passage words)
    features[:, 4:7] = equal.any(axis=0).T
    same = equal[:, STEM]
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
def _word_traits(form: str) -> bytes:
    """One row, packed, since NumPy is slow to read tuples."""
    return _ROW.pack(
        *(crc32(key.encode()) for key in (form, form.lower(), stem(form))),
        is_content(form),
        form[:1].isupper(),
        any(map(str.isdigit, form)),
        not any(map(str.isalnum, form)),
        0,  # the sentence, which is not the word's own
    )
