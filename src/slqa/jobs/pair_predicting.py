"""Score or label every pair of a data file."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from slqa.datasets.ids import UniqueIds
from slqa.datasets.pair import Pair
from slqa.datasets.pair_files import name_of_first_text, read_pairs
from slqa.datasets.predictions import write_predictions
from slqa.datasets.trec import Run, write_run
from slqa.errors import InputError
from slqa.jobs.running import check_output, finished
from slqa.progress import track
from slqa.runtime.cache import digest

if TYPE_CHECKING:
    from slqa.matching.matcher import Matcher

logger = logging.getLogger(__name__)

CHUNK_PAIRS = 256

Chunk: TypeAlias = list[tuple[str, str]]
#: A ranker's score or a classifier's label. None where a text is too long.
Verdict: TypeAlias = float | str | None


@dataclass(frozen=True, slots=True)
class PairPredictor:
    matcher: "Matcher"

    def __call__(self, chunk: Chunk) -> list[Verdict]:
        usable = [pair for pair in chunk if not _problem(pair)]
        verdicts: Sequence[Verdict]
        if self.matcher.description.task == "rank":
            verdicts = self.matcher.relevance(usable)
        else:
            verdicts = [match.label for match in self.matcher.predict(usable)]
        found: dict[tuple[str, str], Verdict] = dict(zip(usable, verdicts, strict=True))
        return [found.get(pair) for pair in chunk]


def default_matcher(data: Path) -> str:
    """The shipped model that a file of pairs calls for."""
    from slqa.runtime.folder import DEFAULT_ENTAILMENT, DEFAULT_RANKER

    first = name_of_first_text(data)
    if first in ("question", "query"):
        return DEFAULT_RANKER
    if first == "premise" or {"neutral", "contradiction"} & {p.label for p in read_pairs(data)}:
        return DEFAULT_ENTAILMENT
    raise InputError(
        f"{data} does not say what its pairs are for; "
        f"add --model {DEFAULT_RANKER}, --model {DEFAULT_ENTAILMENT} or a matcher of your own"
    )


def predict_pairs(
    data: Path, output: Path, matcher: "Matcher", scheduler: str | None = None
) -> None:
    """Write a ranker's run for `trec_eval`, or a classifier's `{id: label}`. It can be resumed."""
    check_output(output, [data])
    pairs = read_pairs(data)
    tasks = ((digest(json.dumps(chunk)), chunk) for chunk in chunks(pairs))
    work, job = PairPredictor(matcher), digest("predict pairs", matcher.key)
    with finished(tasks, work, output=output, job=job, scheduler=scheduler) as results:
        verdicts = joined(results, pairs, data)
        if matcher.description.task == "rank":
            write_run(output, as_run(pairs, verdicts))
        else:
            labels = zip(unique_ids(pairs), verdicts, strict=True)
            write_predictions(output, ((key, str(label or "")) for key, label in labels))


def chunks(pairs: Sequence[Pair]) -> Iterator[Chunk]:
    texts = ((pair.first, pair.second) for pair in track(pairs, "Matching", len(pairs)))
    while chunk := list(islice(texts, CHUNK_PAIRS)):
        yield chunk


def joined(results: Iterable[list[Verdict]], pairs: Sequence[Pair], data: Path) -> list[Verdict]:
    """A verdict for each pair, with one warning of those that got none."""
    verdicts = [verdict for some in results for verdict in some]
    refused = [pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict is None]
    if refused:
        problem = _problem((refused[0].first, refused[0].second))
        logger.warning(
            "%s: pairs that could not be matched: %d (%r: %s)",
            *(data, len(refused), refused[0].id, problem),
        )
    return verdicts


def as_run(pairs: Sequence[Pair], verdicts: Sequence[Verdict]) -> Run:
    run: Run = {}
    for pair, score in zip(pairs, verdicts, strict=True):
        if score is not None:
            run.setdefault(pair.group, {})[pair.id] = float(score)
    return run


def unique_ids(pairs: Sequence[Pair]) -> list[str]:
    with closing(UniqueIds()) as ids:
        return [ids.assign(pair.id) for pair in pairs]


def _problem(pair: tuple[str, str]) -> str:
    from slqa.matching.prepared import check_text  # NumPy is slow to import

    try:
        check_text(pair[0], "its first text")
        check_text(pair[1], "its second text")
    except InputError as error:
        return str(error)
    return ""
