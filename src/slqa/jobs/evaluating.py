"""Score a reader, or a file of predictions, on labelled questions."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from slqa.datasets.example import Example
from slqa.datasets.files import iter_examples
from slqa.datasets.ids import id_in_file
from slqa.datasets.predictions import read_predictions
from slqa.datasets.triviaqa import TriviaQuestion, is_triviaqa, read_questions
from slqa.errors import InputError
from slqa.jobs.predicting import Predictor, Survey, chunks, warning_of_problems
from slqa.metrics.adversarial import Variants
from slqa.metrics.squad import squad_scores
from slqa.metrics.triviaqa import triviaqa_scores
from slqa.progress import track

if TYPE_CHECKING:
    from slqa.reading.reader import Reader

logger = logging.getLogger(__name__)

Question = TypeVar("Question", bound=Example | TriviaQuestion)


def score_predictions(data: Path, predictions: Path) -> dict[str, float]:
    answers = read_predictions(predictions)
    questions: Iterable[Example | TriviaQuestion] = (
        read_questions(data) if is_triviaqa(data) else iter_examples(data)  # no evidence is needed
    )
    # Another program's predictions hold a repeated id once, and it then serves each of its rows.
    made = (
        (question, answers.get(question.id, answers.get(id_in_file(question.id))))
        for question in _labelled(questions, data)
    )
    scores = _scores(made, data)
    if scores["missing"]:
        logger.warning(
            "%s: questions with no prediction, counted as wrong: %d of %d",
            predictions,
            scores["missing"],
            scores.get("all_rows_total", scores["total"]),
        )
    return scores


def score_reader(data: Path, reader: "Reader", min_score: float | None = None) -> dict[str, float]:
    """The scores that `score_predictions` would give to what `predict_file` writes."""
    survey = Survey.of(data)
    predictor = Predictor(reader, survey.threshold(reader, min_score))
    asked, expected = tee(_labelled(iter_examples(data, warn=False), data))
    made = warning_of_problems((row for chunk in chunks(asked) for row in predictor(chunk)), data)
    answers = (prediction.answer for prediction in track(made, "Answering", survey.labelled))
    return _scores(zip(expected, answers, strict=True), data)


def _scores(
    made: Iterable[tuple[Example | TriviaQuestion, str | None]], data: Path
) -> dict[str, float]:
    """By the data set's own metric."""
    if is_triviaqa(data):
        return triviaqa_scores((answer, question.answers or ()) for question, answer in made)
    variants = Variants()

    def results() -> Iterator[tuple[str | None, Sequence[str]]]:
        for question, answer in made:
            variants.add(id_in_file(question.id), answer, question.answers or ())
            yield answer, question.answers or ()

    scores = squad_scores(results())
    if not (worst := variants.scores()):
        return scores
    logger.info("This is Adversarial SQuAD: exact_match and f1 are of each worst variant.")
    all_rows = {f"all_rows_{name}": scores[name] for name in ("exact_match", "f1", "total")}
    return worst | all_rows | {"missing": scores["missing"]}


def _labelled(examples: Iterable[Question], data: Path) -> Iterator[Question]:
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
