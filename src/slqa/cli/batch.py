"""`slqa predict`, `evaluate` and `extract`: many questions or many files at once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slqa.cli.options import (
    JsonOption,
    MinScoreOption,
    ModelOption,
    ThreadsOption,
    load_reader,
    print_json,
)
from slqa.errors import InputError
from slqa.extras import require

if TYPE_CHECKING:
    from slqa.matching.matcher import Matcher

DataArgument = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="Questions or sentence pairs: JSON, JSON Lines or CSV, gzipped or not."
    ),
]
OutputOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler."),
]


def predict(
    data: DataArgument,
    output: OutputOption,
    model: ModelOption = None,
    min_score: MinScoreOption = None,
    threads: ThreadsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Answer every question of a data file, or match every pair. Run it again to resume."""
    from slqa.jobs.pair_predicting import predict_pairs
    from slqa.jobs.predicting import predict_file

    threads = _threads(threads, scheduler)
    if matcher := _matcher(data, model, min_score, threads):
        predict_pairs(data, output, matcher, scheduler)
    else:
        reader = load_reader(model, threads)
        predict_file(data, output, reader, min_score=min_score, scheduler=scheduler)


def evaluate(
    data: DataArgument,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score what `predict` wrote, in place of a model."),
    ] = None,
    model: ModelOption = None,
    min_score: MinScoreOption = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model, or a file of predictions, by exact match and F1, MAP and MRR, or accuracy."""
    from slqa.jobs.evaluating import score_predictions, score_reader
    from slqa.jobs.pair_evaluating import predicts_pairs, score_matcher, score_pair_predictions

    if predictions is None:
        if matcher := _matcher(data, model, min_score, threads):
            scores = score_matcher(data, matcher)
        else:
            scores = score_reader(data, load_reader(model, threads), min_score)
    elif model or min_score is not None:
        raise InputError("--predictions scores a finished file; leave out --model and --min-score")
    elif predicts_pairs(data, predictions):
        scores = score_pair_predictions(data, predictions)
    else:
        scores = score_predictions(data, predictions)
    if as_json:
        print_json(scores)
        return
    width = max(map(len, scores))
    for name, value in scores.items():
        print(f"{name:<{width}}  {f'{value:.4f}' if isinstance(value, float) else value}")


def extract(
    fields: Annotated[
        Path, typer.Argument(metavar="FIELDS.toml", help='Lines of name = "A question?".')
    ],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    output: OutputOption,
    model: ModelOption = None,
    min_score: MinScoreOption = None,
    threads: ThreadsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Ask the same questions of every file, and write a CSV row each. Run it again to resume."""
    from slqa.jobs.extracting import extract_files

    reader = load_reader(model, _threads(threads, scheduler))
    extract_files(fields, paths, output, reader, min_score=min_score, scheduler=scheduler)


def _threads(threads: int | None, scheduler: str | None) -> int | None:
    if scheduler is None:
        return threads
    require("cluster")
    return threads or 1  # a worker already runs a task on each of its threads


def _matcher(
    data: Path, model: list[str] | None, min_score: float | None, threads: int | None
) -> "Matcher | None":
    """The matcher that `--model` names or that `data` calls for. None means a reader."""
    from slqa.datasets.pair_files import holds_pairs
    from slqa.jobs.pair_predicting import default_matcher
    from slqa.runtime.folder import MatcherFolder, open_any

    names = model or []
    if not any(isinstance(open_any(name), MatcherFolder) for name in names):
        if not holds_pairs(data):
            return None
        if names:
            raise InputError(
                f"{data} holds sentence pairs, and {names[0]} is a reader; name a matcher"
            )
        names = [default_matcher(data)]
    if len(names) > 1 or min_score is not None:
        raise InputError("a matcher takes one --model and no --min-score; those are for readers")

    from slqa.matching.matcher import Matcher

    return Matcher.load(names[0], threads)
