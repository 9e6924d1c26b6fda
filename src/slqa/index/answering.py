"""Read the passages that a search found, and place the answers in their documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from slqa.index.encoding import PassageEncoder
from slqa.index.evidence import Relevance, weigh_hits
from slqa.index.search import Found, Hit
from slqa.reading.answer import Mention
from slqa.reading.calibration import chance
from slqa.reading.candidates import Candidate, Place, find_candidates
from slqa.reading.engine import Question, Reading
from slqa.reading.reader import Reader

#: How many passages are read for a question.
DEPTH = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Nearby:
    """A passage that a search found. It may or may not hold an answer."""

    text: str
    start: int
    source: str
    page: int | None
    line: int | None

    @classmethod
    def of(cls, hit: Hit) -> "Nearby":
        found = hit.excerpt
        return cls(
            text=found.text, start=found.start, source=hit.source, page=found.page, line=found.line
        )


class Inquiry:
    """One question, read against the passages that were found for it."""

    def __init__(
        self, question: Question, found: Found, reader: Reader, encoder: PassageEncoder
    ) -> None:
        self._hits, self._description = found.hits, reader.description
        self._relevance = weigh_hits(question.text, found)

        def read(hit: Hit) -> Reading:
            return reader.engine.read(question, encoder.encode(hit.excerpt.readable))

        self._readings = reader.engine.side_by_side(read, found.hits)

    def candidates(self) -> Iterator[Candidate]:
        weighed = [
            Reading(layout, logits + np.float32(relevance.prior / 2))
            for (layout, logits), relevance in zip(self._readings, self._relevance, strict=True)
        ]
        for candidate in find_candidates(weighed, self._description.reading.max_answer_words):
            # Passages overlap, so two of them may hold the very same mention.
            distinct: dict[tuple[object, int], Place] = {}
            for place in candidate.places:
                mention = self.mention(place)
                distinct.setdefault((mention.source, mention.end), place)
            candidate.places = list(distinct.values())
            yield candidate

    def evidence(self, candidate: Candidate) -> tuple[Relevance, float]:
        """The relevance of the candidate's strongest passage, and the reader's own score."""
        relevance = self._relevance[candidate.places[0].reading]
        return relevance, chance(candidate, self._description.calibration)

    def chance(self, candidate: Candidate) -> float:
        relevance, reader_score = self.evidence(candidate)
        return relevance.chance(reader_score)

    def mention(self, place: Place) -> Mention:
        """The reader saw the text without its markup; a mention quotes it as it is."""
        hit = self._hits[place.reading]
        excerpt = hit.excerpt
        read = self._readings[place.reading].layout.mention(place.first, place.last)
        page, line = excerpt.locate(read.start)
        return Mention(
            answer=excerpt.text[read.start : read.end],
            start=excerpt.start + read.start,
            end=excerpt.start + read.end,
            sentence=excerpt.text[read.sentence_start : read.sentence_start + len(read.sentence)],
            sentence_start=excerpt.start + read.sentence_start,
            source=hit.source,
            page=page,
            line=line,
        )
