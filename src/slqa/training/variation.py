"""Vary the training passages: a title above some, and made sentences within others."""

import random
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from slqa.datasets.example import Example
from slqa.text.sentences import number_sentences
from slqa.text.words import split_words
from slqa.training.corpus import draw
from slqa.training.distractors import Distractors, as_statement

_DISTRACTORS_A_PASSAGE = 2


def vary(
    examples: Sequence[Example], titled: float, distracted: float, planted: float = 0.0
) -> list[Example]:
    """A passage changes for all its questions alike, so it is still encoded only once."""
    if not (titled or distracted or planted):
        return list(examples)
    by_context: dict[str, list[Example]] = {}
    for example in examples:
        by_context.setdefault(example.context, []).append(example)
    distractors, varied = Distractors(examples), []
    for context, rows in by_context.items():
        additions = []
        if draw("planted", context) < planted:
            chance = random.Random(draw("guest", context))
            for guest in chance.choices(examples, k=_DISTRACTORS_A_PASSAGE):
                rows = _plant(rows, guest, chance)
        if draw("titled", context) < titled:
            additions.append((0, unquote(rows[0].document).replace("_", " ") + "\n\n"))
        if draw("distracted", context) < distracted:
            additions += _distract(rows, distractors, random.Random(draw("distractor", context)))
        varied += _insert(rows, additions)
    return varied


def _plant(rows: list[Example], guest: Example, chance: random.Random) -> list[Example]:
    """Add another document's question, with a made sentence that does answer it.

    With distractors alone, a reader learns to distrust any sentence that restates the question.
    """
    host, answer = rows[0], (guest.answers or [""])[0]
    made = as_statement(guest.question, answer) if answer else None
    if not made or made.count(answer) != 1 or guest.document == host.document:
        return rows
    place = chance.choice(_places(rows)[1])
    addition = _spaced(made, place, host.context)
    rows, start = _insert(rows, [(place, addition)]), place + addition.index(answer)
    spans = ((start, start + len(answer)),)
    return [*rows, replace(guest, context=rows[0].context, answers=(answer,), spans=spans)]


def _places(rows: list[Example]) -> tuple[list[int], list[int]]:
    """The edges of the context's sentences, and those of them that are within no answer."""
    context = rows[0].context
    words = split_words(context)
    edges = [*words.starts[np.diff(number_sentences(words), prepend=-1) > 0].tolist(), len(context)]
    spans = [span for row in rows for span in row.spans]
    return edges, [edge for edge in edges if not any(start < edge < end for start, end in spans)]


def _spaced(sentence: str, place: int, context: str) -> str:
    return f" {sentence}" if place == len(context) else f"{sentence} "


def _distract(
    rows: list[Example], distractors: Distractors, chance: random.Random
) -> list[tuple[int, str]]:
    """Each goes before any sentence or after the last, so that its place gives nothing away."""
    context, (edges, places) = rows[0].context, _places(rows)
    additions: list[tuple[int, str]] = []
    for row in chance.sample(rows, len(rows)):
        if not row.spans or len(additions) == _DISTRACTORS_A_PASSAGE:
            continue
        start, end = row.spans[0]
        opening = max((edge for edge in edges if edge <= start), default=0)
        sentence = context[opening : min(edge for edge in edges if edge >= end)].strip()
        if made := distractors.make(row, sentence, chance):
            place = chance.choice(places)
            additions.append((place, _spaced(made, place, context)))
    return additions


def _insert(rows: list[Example], additions: list[tuple[int, str]]) -> list[Example]:
    context = rows[0].context
    for place, text in sorted(additions, key=lambda addition: addition[0])[::-1]:
        context = context[:place] + text + context[place:]

    def move(start: int, end: int) -> tuple[int, int]:
        shift = sum(len(text) for place, text in additions if place <= start)
        return start + shift, end + shift

    return [
        replace(row, context=context, spans=tuple(move(*span) for span in row.spans))
        for row in rows
    ]
