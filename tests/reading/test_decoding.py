"""The linear-time searches against a list of every span."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.reading.decoding import SpanDistribution, best_spans, span_limits

cases = given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 20))


def make(seed, count, longest):
    random = np.random.default_rng(seed)
    logits = random.normal(0, 3, (2, count)).astype(np.float32)
    paragraphs = np.cumsum(random.random(count) < 0.1)
    every = {
        (first, last): float(logits[0, first] + logits[1, last])
        for first in range(count)
        for last in range(first, min(first + longest, count))
        if paragraphs[first] == paragraphs[last]
    }
    return logits, span_limits(count, longest, paragraphs), every


@cases
def test_spans_come_best_first_and_never_overlap(seed, count, longest):
    logits, limits, every = make(seed, count, longest)
    expected = []
    for first, last in sorted(every, key=every.get, reverse=True):
        if all(last < a or first > b for a, b in expected):
            expected.append((first, last))
    assert [(span.first, span.last) for span in best_spans(logits, limits)] == expected


@cases
def test_the_chance_of_a_near_span(seed, count, longest):
    logits, limits, every = make(seed, count, longest)
    total = sum(map(math.exp, every.values()))
    distribution = SpanDistribution(logits, limits)
    assert distribution.log_total == pytest.approx(math.log(total), abs=1e-4)
    for span in best_spans(logits, limits):
        own, near = set(range(span.first, span.last + 1)), 0
        for (first, last), logit in every.items():
            other = set(range(first, last + 1))
            near += math.exp(logit) * (2 * len(own & other) / (len(own) + len(other)) >= 0.5)
        assert distribution.near(span) == pytest.approx(near / total, abs=1e-5)


def test_no_words_give_no_spans():
    assert not list(best_spans(np.empty((2, 0), np.float32), span_limits(0, 16)))
