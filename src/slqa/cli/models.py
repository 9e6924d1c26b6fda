"""`slqa train` and `slqa download`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from slqa.cli.options import ModelOption
from slqa.cli.terminal import one_line
from slqa.extras import require


def train(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="reader, fine-tune, or a TOML file.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The model folder. A run found there is resumed.")
    ],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting, such as data.train=rows.csv."),
    ] = None,
) -> None:
    """Train a reader, or fine-tune one on your own questions."""
    require("train")
    from slqa.training.recipe import load_recipe

    settings = load_recipe(recipe, overrides or [])  # before the seconds that PyTorch takes to load

    from slqa.training import run
    from slqa.training.processes import joined_processes

    with joined_processes() as processes:
        if not processes.leads:
            logging.getLogger("slqa").setLevel(logging.ERROR)
        outcome = run.train(settings, out, processes)
    if outcome:
        scope = f"F1 on {outcome.questions:,} held-out questions"
        before = "" if outcome.f1_before is None else f"{outcome.f1_before:.1f} before, "
        print(f"{scope}: {before}{outcome.f1:.1f}{' after' if before else ''}.")
        print(f"Use the model with --model {one_line(str(out))}")


def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the files.")],
    model: ModelOption = None,
) -> None:
    """Save all that a machine with no network needs."""
    from slqa.runtime.bundle import bundle
    from slqa.runtime.folder import open_one

    bundle(open_one(model), folder)
    name = one_line(str(folder))
    print(f"Copy {name} to the other machine. There, use --model {name}, or set SLQA_PRETRAINED.")
