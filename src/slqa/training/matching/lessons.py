"""From a recipe's files to lessons. A lesson is one pair, or in ranking a query's candidates."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeAlias

from slqa.datasets.pair import Pair
from slqa.datasets.pair_files import read_pairs
from slqa.datasets.pair_labels import RANKING_LABELS, is_relevant, label_number
from slqa.errors import InputError
from slqa.runtime.matcher_description import MatchingTask
from slqa.training.corpus import draw, held_out_keys
from slqa.training.matching.recipe import MatcherRecipe, PairDataSettings
from slqa.training.recipe_files import training_file

logger = logging.getLogger(__name__)

_MOST_LABELS = 100


class Labelled(NamedTuple):
    first: str
    second: str
    label: int


Lesson: TypeAlias = list[Labelled]


@dataclass(frozen=True, slots=True)
class Syllabus:
    labels: tuple[str, ...]
    training: list[Lesson]
    validation: list[Lesson]


def read_syllabus(recipe: MatcherRecipe, inherited: tuple[str, ...] = ()) -> Syllabus:
    """`inherited` are the labels of the classifier that the run starts from."""
    data = recipe.data
    path, dev = training_file(data.train, data.source), Path(data.dev).expanduser()
    pairs = labelled_pairs(path)
    labels = RANKING_LABELS if recipe.task == "rank" else recipe.labels or _labels(pairs, inherited)
    if dev.is_file():
        held_out = labelled_pairs(dev)
    else:
        if data.dev:
            logger.warning("data.dev (%s) is missing; holding out a part of data.train.", dev)
        dev, (pairs, held_out) = path, _hold_out(pairs, data.held_out)

    training = make_lessons(pairs, recipe.task, labels, path)
    if recipe.task == "rank":
        training = [lesson for lesson in training if not all(pair.label for pair in lesson)]
    if not training:
        raise InputError(
            f"{path}: no query has both a relevant and an irrelevant candidate to train on; "
            "add some, or --set task=classify"
        )
    training = [_worded(lesson, data) for lesson in _first(training, data.most_pairs)]
    validation = make_lessons(held_out, recipe.task, labels, dev)
    return Syllabus(labels, training, _first(validation, data.validation_pairs))


def labelled_pairs(path: Path) -> list[Pair]:
    pairs = [pair for pair in read_pairs(path) if pair.label is not None]
    if not pairs:
        raise InputError(f'{path}: no pair has a "label"; add that column')
    return pairs


def make_lessons(
    pairs: Iterable[Pair], task: MatchingTask, labels: Sequence[str], path: Path
) -> list[Lesson]:
    """In an order that looks random, where queries that share their candidates are neighbours."""
    groups: dict[object, Lesson] = defaultdict(list)
    numbers: dict[str, int] = {}
    for row, pair in enumerate(pairs):
        if (name := pair.label or "") not in numbers:
            try:
                numbers[name] = is_relevant(name) if task == "rank" else label_number(name, labels)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        labelled = Labelled(pair.first, pair.second, int(numbers[name]))
        groups[pair.group if task == "rank" else row].append(labelled)
    lessons = [g for g in groups.values() if task != "rank" or any(pair.label for pair in g)]
    if not lessons:
        raise InputError(f"{path}: too few queries have a relevant candidate; add more")
    return sorted(lessons, key=lambda lesson: draw(*(pair.second for pair in lesson)))


def _labels(pairs: list[Pair], inherited: tuple[str, ...]) -> tuple[str, ...]:
    found = tuple(sorted({pair.label or "" for pair in pairs}))
    with suppress(InputError):
        # Numbers must fill the model's labels, or 0 and 1 would pass for two of three.
        known = {label_number(label, inherited) for label in found}
        if len(known) == len(inherited) or not any(map(str.isdigit, found)):
            return inherited
    if not 2 <= len(found) <= _MOST_LABELS:
        raise InputError(
            f"a classifier needs from 2 to {_MOST_LABELS} labels, and data.train has {len(found)}"
        )
    return found


def _hold_out(pairs: list[Pair], share: float) -> tuple[list[Pair], list[Pair]]:
    documents = {pair.group: pair.document for pair in pairs}
    # A query whose candidates come from several documents must stay whole.
    by_document = len(set(documents.values())) > 1 and all(
        pair.document == documents[pair.group] for pair in pairs
    )
    keys = [by_document * pair.document or pair.group for pair in pairs]
    if len(set(keys)) < 2:
        raise InputError("training needs two different first texts, so that one can be held out")
    held = held_out_keys(keys, share)
    parts: tuple[list[Pair], list[Pair]] = [], []
    for pair, key in zip(pairs, keys, strict=True):
        parts[key in held].append(pair)
    return parts


def _first(lessons: list[Lesson], most_pairs: int | None) -> list[Lesson]:
    """A smaller sample is the start of a larger, and so shares its cached states."""
    if most_pairs is None:
        return lessons
    return lessons[: max(sum(n <= most_pairs for n in accumulate(map(len, lessons))), 1)]


def _worded(lesson: Lesson, data: PairDataSettings) -> Lesson:
    if data.casual_questions and draw("casual", lesson[0].first) < data.casual_questions:
        return [pair._replace(first=pair.first.lower().replace("?", "")) for pair in lesson]
    return lesson
