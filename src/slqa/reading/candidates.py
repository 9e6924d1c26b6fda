"""From one question's logits over several texts to distinct answers, best first."""

import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from slqa.reading.decoding import Span, SpanDistribution, best_spans, span_limits
from slqa.reading.engine import Reading
from slqa.text.words import find_forms

# The spans that pool their chances: these many at most, and no further below the best logit.
_POOL, _POOL_MARGIN = 32, 6.0


class Place(NamedTuple):
    reading: int
    first: int  # words, both included
    last: int


@dataclass(slots=True)
class Vote:
    """What one model makes of a candidate."""

    strength: float  # the log-odds that the texts hold an answer at all
    share: float = 0.0  # if they do, the chance that it is this one or close to it


@dataclass(slots=True)
class Candidate:
    votes: list[Vote]  # one a member
    places: list[Place] = field(default_factory=list)  # strongest first


def _summed_share(candidate: Candidate) -> float:
    return sum(vote.share for vote in candidate.votes)


def find_candidates(
    readings: Sequence[Reading],
    longest: int,
    confidence: Callable[[Candidate], float] = _summed_share,
) -> Iterator[Candidate]:
    """All texts share one softmax, and spans that say the same thing are one candidate.

    A candidate does not depend on how many are taken.
    """
    counts = [reading.logits.shape[2] for reading in readings]
    if not any(counts):
        return
    firsts = [0, *accumulate(counts)]
    logits = np.concatenate([reading.logits for reading in readings], axis=2)
    limits = np.concatenate(
        [
            first + span_limits(count, longest, reading.layout.paragraphs)
            for first, count, reading in zip(firsts, counts, readings, strict=False)
        ]
    )
    distributions = [SpanDistribution(member, limits) for member in logits]
    # Start and end were each trained against "no answer", whose logit is 0.
    strengths = [distribution.log_total / 2 for distribution in distributions]
    found: dict[str, Candidate] = {}

    def locate(span: Span) -> tuple[Place, str]:
        reading = bisect(firsts, span.first) - 1
        first = firsts[reading]
        place = Place(reading, span.first - first, span.last - first)
        return place, _meaning(readings[reading].layout.quote(place.first, place.last))

    def add(span: Span, place: Place, meaning: str) -> None:
        candidate = found.setdefault(meaning, Candidate(list(map(Vote, strengths))))
        for vote, distribution in zip(candidate.votes, distributions, strict=True):
            vote.share = min(vote.share + distribution.near(span), 1.0)
        candidate.places.append(place)

    # As log-probabilities, so that every member has the same say in where a span starts and ends.
    spans = best_spans(logits - np.array(strengths, np.float32)[:, None, None], limits)
    best = next(spans)
    add(best, *locate(best))
    for number, span in enumerate(spans, 1):
        if number == _POOL or span.logit < best.logit - _POOL_MARGIN:
            spans = chain([span], spans)
            break
        place, meaning = locate(span)
        if meaning:
            add(span, place, meaning)
    # Bare punctuation is an answer only where nothing else comes close.
    pooled = [candidate for meaning, candidate in found.items() if meaning] or [found[""]]
    yield from sorted(pooled, key=lambda each: (-confidence(each), -_summed_share(each)))
    for span in spans:
        place, meaning = locate(span)
        if meaning and meaning not in found:
            add(span, place, meaning)
            yield found[meaning]


def _meaning(quote: str) -> str:
    """The same for two ways of writing one answer, and empty for bare punctuation.

    Numbers keep their points and signs: 1.5 is not 15, and -5 is not 5.
    """
    forms = find_forms(quote)
    kept = [
        form.casefold()
        for form, following in zip(forms, [*forms[1:], ""], strict=True)
        if not unicodedata.category(form[:1] or ".").startswith("P")
        or form in ("%", "#")
        or (form in ("-", ".") and following[:1].isdigit())
    ]
    named = kept[1:] if len(kept) > 1 and kept[0] in ("a", "an", "the") else kept
    return " ".join(named)
