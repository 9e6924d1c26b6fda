"""From start and end logits to spans. Training and answering share these functions."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slqa.arrays import Floats, Ints


class Span(NamedTuple):
    first: int  # words, both included
    last: int
    logit: float  # start logit + end logit


def span_limits(count: int, longest: int, paragraphs: Ints | None = None) -> Ints:
    """For each of `count` words, the word before which a span that starts there must end.

    A span has at most `longest` words, and stays within one of `paragraphs`, which numbers them.
    """
    limits = np.minimum(np.arange(count) + min(longest, count), count)
    if paragraphs is not None:
        limits = np.minimum(limits, paragraphs.searchsorted(paragraphs, "right"))
    return limits


def best_spans(logits: Floats, limits: Ints) -> Iterator[Span]:
    """Yield spans that do not overlap, best first. `logits` is (2, words).

    For an ensemble it is (members, 2, words), and a span's exponentiated logits are summed.
    The first span takes time linear in the words; each later one rescores only its neighbourhood.
    """
    starts, ends = (logits[None] if logits.ndim == 2 else logits).swapaxes(0, 1)
    totals, reaching, limits = _best_totals(starts, ends, limits), limits, limits.copy()
    while len(totals) and totals[first := int(totals.argmax())] > -np.inf:
        by_end = starts[:, first, None] + ends[:, first : limits[first]]
        last = first + int((by_end if len(by_end) == 1 else np.logaddexp.reduce(by_end)).argmax())
        yield Span(first, last, float(totals[first]))
        totals[first : last + 1] = -np.inf
        near = slice(int(reaching.searchsorted(first, "right")), first)
        limits[near] = np.minimum(limits[near], first)
        shortened = _best_totals(starts[:, near], ends[:, near], limits[near] - near.start)
        totals[near] = np.minimum(totals[near], shortened)  # words already taken stay taken


class SpanDistribution:
    """One softmax over every span that `limits` allows, from sums in linear time."""

    def __init__(self, logits: Floats, limits: Ints) -> None:
        peaks = logits.max(axis=1, keepdims=True).astype(np.float64)
        self._starts, self._ends = np.exp(logits - peaks)
        self._limits = limits
        ends_before = np.concatenate([[0], self._ends.cumsum()])
        total = (self._starts * (ends_before[limits] - ends_before[:-1])).sum()
        self._total = max(float(total), 1e-300)
        self.log_total = math.log(self._total) + float(peaks.sum())

    def near(self, span: Span) -> float:
        """The chance of a span whose F1 with `span`, counted in words, is at least a half."""
        length = span.last - span.first + 1
        low = max(span.first - 2 * length, 0)
        high = min(span.last + 2 * length + 1, len(self._ends))
        firsts, lasts = np.arange(low, span.last + 1)[:, None], np.arange(span.first, high)
        shared = np.minimum(lasts, span.last) - np.maximum(firsts, span.first) + 1
        close = 4 * shared >= length + lasts - firsts + 1
        allowed = (firsts <= lasts) & (lasts < self._limits[firsts])
        mass = self._starts[firsts] * self._ends[lasts] * (close & allowed)
        return min(float(mass.sum()) / self._total, 1.0)


def _best_totals(starts: Floats, ends: Floats, limits: Ints) -> Floats:
    """The logit of the best span from each word. `starts` and `ends` are (members, words)."""
    if len(starts) == 1:
        alone: Floats = starts[0] + _range_maxima(ends[0], limits)
        return alone
    # A sum over members does not factor into a start and an end, so each length is tried.
    totals = np.full(len(limits), -np.inf, np.float32)
    lengths = limits - np.arange(len(limits))
    for extra in range(lengths.max(initial=0)):
        firsts = np.flatnonzero(lengths > extra)
        summed = np.logaddexp.reduce(starts[:, firsts] + ends[:, firsts + extra])
        totals[firsts] = np.maximum(totals[firsts], summed)
    return totals


def _range_maxima(values: Floats, limits: Ints) -> Floats:
    """`values[i:limits[i]].max()` for each i."""
    edges = np.arange(2 * len(values)) // 2
    edges[1::2] = limits
    # A range may end at the last value, but `reduceat` takes no edge that is not an index.
    return np.maximum.reduceat(np.concatenate([values, values[:1]]), edges)[::2]
