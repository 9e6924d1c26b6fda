"""Score passages for a question: many roughly, from postings, then the best few closely.

The weights were chosen on SQuAD's training set.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, pairwise

import numpy as np

from slqa.arrays import Ints
from slqa.index.database import PLACE_BITS
from slqa.index.search_terms import SENTENCE_END

SATURATION = 0.9  # BM25's k1
LENGTH_PENALTY = 0.75  # BM25's b
LABEL_WEIGHT = 3.0  # a term in a file name, title or heading is worth this many in the text
SENTENCE_WEIGHT = 0.5  # for the terms that the best sentence has together
PAIR_WEIGHT = 0.4  # for terms that follow each other as they do in the question
PAIR_REACH = 2  # how far apart, in words, the two may be
DOCUMENT_WEIGHT = 0.4  # for terms anywhere in the passage's document
OPENING_WEIGHT = 1.2  # for a name that the passage lacks, but with which its document opens
OPENING_PASSAGES = 2


@dataclass(frozen=True)
class Uses:
    """Where a term is used: a passage's id for each use, and whether the use is in a label."""

    rarity: float
    is_name: bool
    passages: Ints
    in_label: Ints

    @cached_property
    def documents(self) -> Ints:
        return self.passages >> PLACE_BITS

    @cached_property
    def about(self) -> Ints:
        """The documents that open with this name, as a lease opens with its tenant's."""
        opening = self.passages - (self.documents << PLACE_BITS) < OPENING_PASSAGES
        return self.documents[opening & self.is_name]


def inverse_frequency(having: int, total: int) -> float:
    """BM25's weight for a term that `having` of `total` texts have. It is always positive."""
    return math.log1p((max(total - having, 0) + 0.5) / (having + 0.5))


def shortlist(uses: list[Uses], documents: int, size: int) -> dict[int, float]:
    """The ids of the `size` likeliest passages, each with what its document adds to its score."""
    if not uses:
        return {}
    passages, rows = np.unique(np.concatenate([use.passages for use in uses]), return_inverse=True)
    _, owners = np.unique(passages >> PLACE_BITS, return_inverse=True)
    scores, context = np.zeros(len(passages)), np.zeros(len(passages))
    ends = np.cumsum([len(use.passages) for use in uses])
    for use, own_rows in zip(uses, np.split(rows, ends[:-1]), strict=True):
        counts = np.bincount(own_rows, 1 + (LABEL_WEIGHT - 1) * use.in_label, len(passages))
        scores += use.rarity * counts * (SATURATION + 1) / (counts + SATURATION)
        has_term = np.zeros(len(passages), np.bool_)  # by document
        has_term[owners[own_rows]] = True
        weight = DOCUMENT_WEIGHT * inverse_frequency(int(has_term.sum()), documents)
        context += weight * has_term[owners]
        if len(use.about):
            inherits = np.isin(passages >> PLACE_BITS, use.about) & (counts == 0)
            context += OPENING_WEIGHT * use.rarity * inherits
    best = np.argsort(-(scores + context), kind="stable")[:size]
    return dict(zip(passages[best].tolist(), context[best].tolist(), strict=True))


def score(text: list[str], labels: list[str], rarity: Mapping[str, float], usual: float) -> float:
    """BM25 over text and labels, with more for terms that stand close together.

    `rarity` is in the order of the question, and `usual` is the mean length of a passage.
    """
    labelled = rarity.keys() & labels
    counts = {term: LABEL_WEIGHT if term in labelled else 0.0 for term in rarity}
    worth = 1 / (1 - LENGTH_PENALTY + LENGTH_PENALTY * len(text) / usual)
    pairs = set()
    previous, previous_place = "", 0
    met, sentence, best_sentence = set(labelled), 0.0, 0.0
    for place in compress(count(), map({SENTENCE_END, *rarity}.__contains__, text)):
        term = text[place]
        if term == SENTENCE_END:
            met, sentence = set(labelled), 0.0
            continue
        counts[term] += worth
        if place - previous_place <= PAIR_REACH:
            pairs.add((previous, term))
        previous, previous_place = term, place
        if term not in met:
            met.add(term)
            sentence += rarity[term]
            best_sentence = max(best_sentence, sentence)
    total = SENTENCE_WEIGHT * best_sentence
    for term, uses in counts.items():
        # A label is read as part of every sentence.
        bonus = SENTENCE_WEIGHT if term in labelled else 0.0
        total += rarity[term] * (uses * (SATURATION + 1) / (uses + SATURATION) + bonus)
    paired = sum(min(rarity[a], rarity[b]) for a, b in pairwise(rarity) if (a, b) in pairs)
    return total + PAIR_WEIGHT * paired
