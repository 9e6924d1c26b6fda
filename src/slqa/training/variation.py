"""Vary the training passages: a title above some, and made distractors within others."""

import random
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from slqa.datasets.example import Example
from slqa.text.sentences import number_sentences
from slqa.text.words import split_words
from slqa.training.corpus import draw
from slqa.training.distractors import Distractors

_DISTRACTORS_A_PASSAGE = 2


def vary(examples: Sequence[Example], titled: float, distracted: float) -> list[Example]:
    """A passage changes for all its questions alike, so it is still encoded only once."""
    if not titled and not distracted:
        return list(examples)
    by_context: dict[str, list[Example]] = {}
    for example in examples:
        by_context.setdefault(example.context, []).append(example)
    distractors, varied = Distractors(examples), []
    for context, rows in by_context.items():
        additions = []
        if draw("titled", context) < titled:
            additions.append((0, unquote(rows[0].document).replace("_", " ") + "\n\n"))
        if draw("distracted", context) < distracted:
            additions += _distract(rows, distractors, random.Random(draw("distractor", context)))
        varied += _insert(rows, additions)
    return varied


def _distract(
    rows: list[Example], distractors: Distractors, chance: random.Random
) -> list[tuple[int, str]]:
    """Each goes before any sentence or after the last, so that its place gives nothing away."""
    context = rows[0].context
    words = split_words(context)
    edges = [*words.starts[np.diff(number_sentences(words), prepend=-1) > 0].tolist(), len(context)]
    spans = [span for row in rows for span in row.spans]
    places = [edge for edge in edges if not any(start < edge < end for start, end in spans)]
    additions: list[tuple[int, str]] = []
    for row in chance.sample(rows, len(rows)):
        if not row.spans or len(additions) == _DISTRACTORS_A_PASSAGE:
            continue
        start, end = row.spans[0]
        opening = max((edge for edge in edges if edge <= start), default=0)
        sentence = context[opening : min(edge for edge in edges if edge >= end)].strip()
        if made := distractors.make(row, sentence, chance):
            place = chance.choice(places)
            additions.append((place, f" {made}" if place == len(context) else f"{made} "))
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
