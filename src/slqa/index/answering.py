"""Read the passages that a search found, and place the answers in their documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from slqa.index.encoding import PassageEncoder
from slqa.index.evidence import Relevance, weigh_hits
from slqa.index.search import Found, Hit
from slqa.reading.answer import Answer, Mention
from slqa.reading.candidates import Candidate, Place
from slqa.reading.engine import Question, Reading
from slqa.reading.reader import Reader
from slqa.reading.selection import Selection

#: How many passages are read for a question.
DEPTH = 6
#: How many of them are offered where there is no answer.
NEAREST = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Nearby:
    """A passage that a search found. It may or may not hold an answer."""

    text: str
    start: int
    source: str
    page: int | None
    line: int | None

    @classmethod
    def of(cls, hit: Hit, as_read: bool = False) -> "Nearby":
        found = hit.excerpt
        text = found.readable if as_read else found.text
        return cls(
            text=text, start=found.start, source=hit.source, page=found.page, line=found.line
        )


class Inquiry:
    """One question, read against the passages that were found for it.

    With `as_read`, quotations have their markup hidden, as the reader saw them: for showing.
    """

    def __init__(
        self, question: Question, found: Found, reader: Reader, encoder: PassageEncoder
    ) -> None:
        self.hits = found.hits
        self._question, self._reader = question, reader
        self._relevance = weigh_hits(found)

        def read(hit: Hit) -> Reading:
            passage = encoder.encode(hit.lead + hit.excerpt.readable)
            return reader.engine.read(question, passage).past(len(hit.lead))

        self._readings = reader.engine.side_by_side(read, found.hits)

    def answers(self, selection: Selection, as_read: bool = False) -> list[Answer]:
        mention = partial(self.mention, as_read=as_read)
        return selection.answers(self._question.text, self.candidates(), self._chance, mention)

    def nearest(self, as_read: bool = False) -> list[Nearby]:
        return [Nearby.of(hit, as_read) for hit in self.hits[:NEAREST] if hit.score > 0]

    def candidates(self) -> Iterator[Candidate]:
        weighed = [
            Reading(layout, logits + np.float32(relevance.prior / 2))
            for (layout, logits), relevance in zip(self._readings, self._relevance, strict=True)
        ]
        taken: list[Mention] = []

        def is_new(place: Place) -> bool:
            """Passages overlap, so two of them may offer the same words."""
            new = self.mention(place)
            if any(
                m.source == new.source and m.start < new.end and new.start < m.end for m in taken
            ):
                return False
            taken.append(new)
            return True

        for candidate in self._reader.candidates(weighed):
            candidate.places = list(filter(is_new, candidate.places))
            if candidate.places:
                yield candidate

    def evidence(self, candidate: Candidate) -> tuple[Relevance, float]:
        """The relevance of the candidate's strongest passage, and the reader's own score."""
        relevance = self._relevance[candidate.places[0].reading]
        return relevance, self._reader.confidence(candidate)

    def mention(self, place: Place, as_read: bool = False) -> Mention:
        hit = self.hits[place.reading]
        text, offset = hit.excerpt.readable if as_read else hit.excerpt.text, hit.excerpt.start
        read = self._readings[place.reading].layout.mention(place.first, place.last)
        page, line = hit.excerpt.locate(read.start)
        return Mention(
            answer=text[read.start : read.end],
            start=offset + read.start,
            end=offset + read.end,
            sentence=text[read.sentence_start : read.sentence_start + len(read.sentence)],
            sentence_start=offset + read.sentence_start,
            source=hit.source,
            page=page,
            line=line,
        )

    def _chance(self, candidate: Candidate) -> float:
        relevance, reader_score = self.evidence(candidate)
        return relevance.chance(reader_score)
