"""Options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from slqa.reading.reader import Reader

ModelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="M",
        help="A shipped model's name, or a model folder. Repeat it for an ensemble of readers.",
    ),
]
MatcherOption = Annotated[
    str | None,
    typer.Option("--model", metavar="M", help="A shipped matcher's name, or a model folder."),
]
IndexOption = Annotated[
    Path | None, typer.Option("--index", metavar="FILE", help="An index that `slqa index` made.")
]
ThreadsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Cores to use. All of them by default.")
]
MinScoreOption = Annotated[
    float | None,
    typer.Option(
        min=0, max=1, metavar="P", help="Give no answer that scores lower. 0 never abstains."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def load_reader(model: list[str] | None, threads: int | None) -> "Reader":
    from slqa.reading.reader import Reader

    return Reader.load(model, threads)


def print_json(value: object) -> None:
    """In ASCII, so that it arrives whole through a pipe of any encoding."""
    print(json.dumps(value, allow_nan=False))
