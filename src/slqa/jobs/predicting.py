"""Answer every question of a data file."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slqa.datasets.evidence import Evidence
from slqa.datasets.example import Example
from slqa.datasets.files import iter_examples
from slqa.datasets.predictions import write_predictions
from slqa.datasets.triviaqa import is_triviaqa, read_questions
from slqa.errors import InputError
from slqa.jobs.running import check_output, finished
from slqa.progress import track
from slqa.runtime.cache import digest

if TYPE_CHECKING:
    from slqa.reading.reader import Reader

logger = logging.getLogger(__name__)

#: A chunk ends at the first new context past either size, so that a context is encoded once.
CHUNK_QUESTIONS = 128
_CHUNK_CHARACTERS = 200_000
_MOST_QUESTIONS = 1024

Chunk = list[tuple[str, list[tuple[str, str]]]]  # each context, with its ids and questions


class Prediction(NamedTuple):
    id: str
    answer: str  # empty for no answer
    problem: str = ""  # why the question could not be asked


@dataclass(frozen=True, slots=True)
class Survey:
    """What a first pass over a file finds. It also shows a broken file before hours are spent."""

    questions: int
    labelled: int
    unanswerable: int

    @classmethod
    def of(cls, data: Path) -> "Survey":
        if is_triviaqa(data):  # whose evidence is too long to read twice
            asked = read_questions(data)
            Evidence(data).check(asked)
            return cls(len(asked), sum(question.answers is not None for question in asked), 0)
        questions = labelled = unanswerable = 0
        for example in track(iter_examples(data), "Checking"):
            questions += 1
            labelled += example.answers is not None
            unanswerable += example.answers == () and bool(example.question.strip())
        return cls(questions, labelled, unanswerable)

    def threshold(self, reader: "Reader", min_score: float | None) -> float:
        """Unless told otherwise, abstain only where some questions have no answer."""
        wanted = 0.0 if min_score is None and not self.unanswerable else min_score
        return reader.selection(1, wanted).min_score


@dataclass(frozen=True, slots=True)
class Predictor:
    reader: "Reader"
    min_score: float

    def __call__(self, chunk: Chunk) -> list[Prediction]:
        rows = [(key, question, context) for context, asked in chunk for key, question in asked]
        try:
            return self._predict(rows)
        except InputError:
            return [self._predict_one(row) for row in rows]

    def _predict(self, rows: list[tuple[str, str, str]]) -> list[Prediction]:
        found = self.reader.answer_batch([row[1:] for row in rows], min_score=self.min_score)
        return [
            Prediction(key, best[0].answer if best else "", _lacks(context))
            for (key, _, context), best in zip(rows, found, strict=True)
        ]

    def _predict_one(self, row: tuple[str, str, str]) -> Prediction:
        try:
            return self._predict([row])[0]
        except InputError as error:
            return Prediction(row[0], "", str(error.__cause__ or error))


def predict_file(
    data: Path,
    output: Path,
    reader: "Reader",
    *,
    min_score: float | None = None,
    scheduler: str | None = None,
) -> None:
    """Write `{id: answer}` for the questions of `data`, going on from where a run was stopped."""
    check_output(output, [data])
    survey = Survey.of(data)
    predictor = Predictor(reader, survey.threshold(reader, min_score))
    examples = track(iter_examples(data, warn=False), "Answering", survey.questions)
    tasks = ((digest(json.dumps(chunk)), chunk) for chunk in chunks(examples))
    job = digest("predict", reader.key, repr(predictor.min_score))
    with finished(tasks, predictor, output=output, job=job, scheduler=scheduler) as results:
        predictions = (Prediction(*row) for rows in results for row in rows)
        write_predictions(output, (row[:2] for row in warning_of_problems(predictions, data)))


def chunks(examples: Iterable[Example]) -> Iterator[Chunk]:
    """The same chunks however many cores or workers there are, so any run can resume another."""
    chunk: Chunk = []
    questions = characters = 0
    for example in examples:
        is_new = not chunk or example.context != chunk[-1][0]
        is_enough = questions >= CHUNK_QUESTIONS or characters >= _CHUNK_CHARACTERS
        if (is_new and is_enough) or questions >= _MOST_QUESTIONS:
            yield chunk
            chunk, questions, characters = [], 0, 0
        if is_new or not chunk:
            chunk.append((example.context, []))
            characters += len(example.context)
        chunk[-1][1].append((example.id, example.question))
        questions += 1
    if chunk:
        yield chunk


def warning_of_problems(predictions: Iterable[Prediction], data: Path) -> Iterator[Prediction]:
    """Pass `predictions` on, and warn once at the end of those that could not be made."""
    count, first = 0, None
    for prediction in predictions:
        if prediction.problem:
            count, first = count + 1, first or prediction
        yield prediction
    if first:
        logger.warning(
            "%s: questions that could not be asked, and got an empty answer: %d (%r: %s)",
            data,
            count,
            first.id,
            first.problem,
        )


def _lacks(context: str) -> str:
    return "" if context.strip() else "its context is empty"
