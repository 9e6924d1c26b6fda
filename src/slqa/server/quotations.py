"""Answers in their passages, already cut where the page marks them.

Offsets count code points, and JavaScript counts UTF-16 units, so the page is given none.
"""

from dataclasses import asdict
from itertools import pairwise

from slqa.index.search import Hit
from slqa.reading.answer import Answer
from slqa.reading.selection import Selection
from slqa.server.collection import Collection


def quote(collection: Collection, question: str, selection: Selection) -> dict[str, object]:
    inquiry = collection.inquire(question)
    answers = inquiry.answers(selection, as_read=True)
    if not answers:
        return {"answers": [], "nearest": [*map(asdict, inquiry.nearest(as_read=True))]}
    return {"answers": [_in_passage(answer, inquiry.hits) for answer in answers], "nearest": []}


def _in_passage(answer: Answer, hits: list[Hit]) -> dict[str, object]:
    """`parts` are: the passage's opening, the sentence's, the answer, and the rest of each."""
    opening, closing = answer.sentence_start, answer.sentence_start + len(answer.sentence)
    lead, text, start = next(
        (hit.lead, hit.excerpt.readable, hit.excerpt.start)
        for hit in hits
        if hit.source == answer.source
        and hit.excerpt.start <= opening
        and closing <= hit.excerpt.start + len(hit.excerpt.readable)
    )
    edges = start, opening, answer.start, answer.end, closing, start + len(text)
    parts = [text[first - start : last - start] for first, last in pairwise(edges)]
    return asdict(answer) | {"parts": parts, "context": lead + text}
