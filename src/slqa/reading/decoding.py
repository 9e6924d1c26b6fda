"""From start and end logits to spans. Training and answering share these functions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slqa.arrays import Floats, Ints


class Span(NamedTuple):
    first: int  # words, both included
    last: int
    logit: float  # start logit + end logit


def best_spans(logits: Floats, longest: int, paragraphs: Ints | None = None) -> Iterator[Span]:
    """Yield spans of at most `longest` words that do not overlap, best first.

    `logits` is (2, words). A span stays within one of `paragraphs`, which numbers each word's.
    The first span takes time linear in the words; each later one rescores only its neighbourhood.
    """
    starts, ends = logits
    count = len(starts)
    longest = min(longest, count)
    # A span that starts at word i must end before word limits[i].
    limits = np.minimum(np.arange(count) + longest, count)
    if paragraphs is not None:
        limits = np.minimum(limits, paragraphs.searchsorted(paragraphs, "right"))
    totals = starts + _range_maxima(ends, limits)
    while count and totals.max() > -np.inf:
        first = int(totals.argmax())
        last = first + int(ends[first : limits[first]].argmax())
        yield Span(first, last, float(totals[first]))
        totals[first : last + 1] = -np.inf
        for word in range(max(first - longest + 1, 0), first):
            if limits[word] > first and totals[word] > -np.inf:
                limits[word] = first
                totals[word] = starts[word] + ends[word:first].max()


def _range_maxima(values: Floats, limits: Ints) -> Floats:
    """`values[i:limits[i]].max()` for each i, from maxima over ranges that double in width."""
    firsts = np.arange(len(values))
    widths = limits - firsts
    maxima = values.copy()
    spanning, width = values, 1  # spanning[i] is values[i:i + width].max()
    while len(wide := np.flatnonzero(widths > width)):
        # Two ranges of this width, one from each end, cover any range up to twice as wide.
        maxima[wide] = np.maximum(spanning[wide], spanning[limits[wide] - width])
        spanning = np.maximum(spanning[:-width], spanning[width:])
        width *= 2
    return maxima
