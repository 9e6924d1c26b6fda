"""Score a reader, or a file of predictions, on labelled questions."""

import logging
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from slqa.datasets.example import Example
from slqa.datasets.files import iter_examples
from slqa.datasets.ids import id_in_file
from slqa.datasets.predictions import read_predictions
from slqa.errors import InputError
from slqa.jobs.predicting import Predictor, Survey, chunks, warning_of_problems
from slqa.metrics.squad import squad_scores
from slqa.progress import track

if TYPE_CHECKING:
    from slqa.reading.reader import Reader

logger = logging.getLogger(__name__)


def score_predictions(data: Path, predictions: Path) -> dict[str, float]:
    answers = read_predictions(predictions)
    # Another program's predictions hold a repeated id once, and it then serves each of its rows.
    scores = squad_scores(
        (answers.get(example.id, answers.get(id_in_file(example.id))), example.answers or ())
        for example in _labelled(iter_examples(data), data)
    )
    if scores["missing"]:
        logger.warning(
            "%s: questions with no prediction, counted as wrong: %d of %d",
            predictions,
            scores["missing"],
            scores["total"],
        )
    return scores


def score_reader(data: Path, reader: "Reader", min_score: float | None = None) -> dict[str, float]:
    """The scores that `score_predictions` would give to what `predict_file` writes."""
    survey = Survey.of(data)
    predictor = Predictor(reader, survey.threshold(reader, min_score))
    asked, expected = tee(_labelled(iter_examples(data, warn=False), data))
    made = warning_of_problems((row for chunk in chunks(asked) for row in predictor(chunk)), data)
    return squad_scores(
        (prediction.answer, example.answers or ())
        for prediction, example in zip(
            track(made, "Answering", survey.labelled), expected, strict=True
        )
    )


def _labelled(examples: Iterable[Example], data: Path) -> Iterator[Example]:
    kept = left_out = 0
    for example in examples:
        if example.answers is None:
            left_out += 1
        else:
            kept += 1
            yield example
    if not kept:
        raise InputError(f'{data}: no question has an "answer" to score against; add the answers')
    if left_out:
        logger.warning("%s: questions with no label, left out of the scores: %d", data, left_out)
