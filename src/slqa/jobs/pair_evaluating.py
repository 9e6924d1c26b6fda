"""Score a matcher, or a file of its predictions, on labelled pairs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from slqa.datasets.pair import Pair
from slqa.datasets.pair_files import holds_pairs, read_pairs
from slqa.datasets.pair_labels import affirmative, is_relevant, label_number, tidy_label
from slqa.datasets.predictions import read_predictions
from slqa.datasets.trec import Run, holds_judgements, holds_run, read_judgements, read_run
from slqa.errors import InputError
from slqa.jobs.pair_predicting import PairPredictor, Verdict, as_run, chunks, joined, unique_ids
from slqa.metrics.accuracy import accuracy_scores
from slqa.metrics.ranking import ranking_scores

if TYPE_CHECKING:
    from slqa.matching.matcher import Matcher

logger = logging.getLogger(__name__)


def score_matcher(data: Path, matcher: "Matcher") -> dict[str, float]:
    """The scores that `score_pair_predictions` would give to what `predict_pairs` writes."""

    def verdicts(pairs: list[Pair]) -> list[Verdict]:
        return joined(map(PairPredictor(matcher), chunks(pairs)), pairs, data)

    pairs = read_pairs(data)
    if matcher.description.task == "rank":
        judgements = _judgements(pairs, data)
        answerable = {query for query, grades in judgements.items() if any(grades.values())}
        pairs = [pair for pair in pairs if pair.group in answerable]
        return _score_run(judgements, as_run(pairs, verdicts(pairs)), data)
    pairs = _labelled(pairs, data)
    with _naming(data):
        expected = [label_number(pair.label or "", matcher.labels) for pair in pairs]
    numbers: dict[Verdict, int] = {label: n for n, label in enumerate(matcher.labels)}
    return accuracy_scores(zip(map(numbers.get, verdicts(pairs)), expected, strict=True))


def predicts_pairs(data: Path, predictions: Path) -> bool:
    """Whether `predictions` is a matcher's. It may have ranked the sentences of a reader's data."""
    return holds_run(predictions) or holds_pairs(data)


def score_pair_predictions(data: Path, predictions: Path) -> dict[str, float]:
    """`data` is a file of pairs or, for a run, `trec_eval`'s judgements."""
    if not holds_run(predictions):
        scores = _score_labels(data, predictions)
    elif holds_judgements(data):
        scores = _score_run(read_judgements(data), read_run(predictions), data)
    else:
        run, judgements = read_run(predictions), _judgements(read_pairs(data), data)
        if not run.keys() & judgements.keys():
            judgements = _numbered(judgements)
        scores = _score_run(judgements, run, data)
    if scores["missing"]:
        logger.warning(
            "%s: no prediction, and so counted as wrong: %d of %d",
            *(predictions, scores["missing"], scores["total"]),
        )
    return scores


def _score_run(judgements: Run, run: Run, data: Path) -> dict[str, float]:
    """As in `trec_eval`, a candidate that nobody judged is not relevant."""
    asked = run.keys() & judgements.keys()
    if asked and not any(run[query].keys() & judgements[query].keys() for query in asked):
        raise InputError(f"{data} judges none of the run's candidates; give both the same ids")
    scores = ranking_scores(
        [(scored.get(candidate), grades.get(candidate, 0) > 0) for candidate in grades | scored]
        for query, grades in judgements.items()
        for scored in [run.get(query, {})]
    )
    if not scores["total"]:
        raise InputError(f"{data}: no query has a relevant candidate; label those 1")
    if left_out := len(judgements) - scores["total"]:
        logger.warning("%s: queries with no relevant candidate, left out: %d", data, left_out)
    easy = sum(
        all(grades.get(candidate, 0) > 0 for candidate in grades | run.get(query, {}))
        for query, grades in judgements.items()
    )
    if 2 * easy > scores["total"]:
        logger.warning(
            "%s: queries whose every candidate is relevant, which score 1: %d", data, easy
        )
    return scores


def _score_labels(data: Path, predictions: Path) -> dict[str, float]:
    pairs, given = read_pairs(data), read_predictions(predictions)
    _labelled(pairs, data)
    rows = [
        (tidy_label(given.get(key, "")), pair.label)
        for key, pair in zip(unique_ids(pairs), pairs, strict=True)
        if pair.label is not None
    ]
    predicted = sorted({label for label, _ in rows if label})
    labels = sorted({label for _, label in rows})
    numbers: dict[str | None, int] = {label: n for n, label in enumerate(labels)}
    # A model says "duplicate" or "different" where its data says 1 or 0.
    if not numbers.keys() & set(predicted):
        with suppress(InputError):
            if len(predicted) == len(labels) == 2 and affirmative(predicted) is not None:
                numbers |= {predicted[label_number(n, predicted)]: numbers[n] for n in labels}
            elif len(predicted) == 1:
                numbers[predicted[0]] = label_number(predicted[0], labels)
    if predicted and not numbers.keys() & set(predicted):
        raise InputError(
            f"{predictions} has the labels {', '.join(predicted[:5])}, and {data} has "
            f"{', '.join(labels[:5])}; use the same names, or score the model with --model"
        )
    return accuracy_scores((numbers.get(a, -1) if a else None, numbers[b]) for a, b in rows)


def _judgements(pairs: list[Pair], data: Path) -> Run:
    _labelled(pairs, data, "counted as not relevant")
    with _naming(data):
        return as_run(pairs, [is_relevant(pair.label or "0") for pair in pairs])


def _numbered(judgements: Run) -> Run:
    """WikiQA's own runs number the questions from 1, and each one's candidates from 0."""
    return {
        str(query): {str(candidate): grade for candidate, grade in enumerate(grades.values())}
        for query, grades in enumerate(judgements.values(), 1)
    }


def _labelled(pairs: list[Pair], data: Path, fate: str = "left out of the scores") -> list[Pair]:
    kept = [pair for pair in pairs if pair.label is not None]
    if not kept:
        raise InputError(f'{data}: no pair has a "label" to score against; add that column')
    if left_out := len(pairs) - len(kept):
        logger.warning("%s: pairs with no label, %s: %d", data, fate, left_out)
    return kept


@contextmanager
def _naming(data: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{data}: {error}") from None
