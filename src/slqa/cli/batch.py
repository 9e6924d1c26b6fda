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
    from slqa.reading.reader import Reader

DataArgument = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="SQuAD JSON, JSON Lines, CSV or a Label Studio export, gzipped or not."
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
    """Answer every question of a data file, and write {id: answer}. Run it again to resume."""
    from slqa.jobs.predicting import predict_file

    reader = _reader(model, threads, scheduler)
    predict_file(data, output, reader, min_score=min_score, scheduler=scheduler)


def evaluate(
    data: DataArgument,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score this {id: answer} file in place of a model."),
    ] = None,
    model: ModelOption = None,
    min_score: MinScoreOption = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model, or a file of predictions, by SQuAD's exact match and F1."""
    from slqa.jobs.evaluating import score_predictions, score_reader

    if predictions is None:
        scores = score_reader(data, load_reader(model, threads), min_score)
    elif model or min_score is not None:
        raise InputError("--predictions scores a finished file; leave out --model and --min-score")
    else:
        scores = score_predictions(data, predictions)
    if as_json:
        print_json(scores)
        return
    width = max(map(len, scores))
    for name, value in scores.items():
        print(f"{name:<{width}}  {value if isinstance(value, int) else f'{value:.4f}'}")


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

    reader = _reader(model, threads, scheduler)
    extract_files(fields, paths, output, reader, min_score=min_score, scheduler=scheduler)


def _reader(model: list[str] | None, threads: int | None, scheduler: str | None) -> "Reader":
    if scheduler is None:
        return load_reader(model, threads)
    require("cluster")
    return load_reader(model, threads or 1)  # a worker already runs a task on each of its threads
