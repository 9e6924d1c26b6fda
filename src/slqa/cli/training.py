"""`slqa train`. A recipe is read before PyTorch is, so that a slip in it is reported at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slqa.cli.terminal import one_line
from slqa.errors import InputError
from slqa.extras import require

if TYPE_CHECKING:
    from slqa.training.processes import Processes


def train(
    recipe: Annotated[
        str,
        typer.Argument(
            metavar="RECIPE", help="A packaged recipe, such as fine-tune or ranker, or a TOML file."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The model folder. A run found there is resumed.")
    ],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting, such as data.train=rows.csv."),
    ] = None,
) -> None:
    """Train a reader or a matcher, or fine-tune one on your own data."""
    require("train")
    from slqa.training.recipe_files import read_table

    kinds = {"": _train_reader, "matcher": _train_matcher, "translator": _train_translator}
    kind = str(read_table(recipe, overrides or []).get("kind", ""))
    if kind not in kinds:
        raise InputError(
            f'recipe {recipe}: kind is "matcher" or "translator", or is left out for a reader'
        )
    kinds[kind](recipe, overrides or [], out)


def _train_reader(name: str, overrides: list[str], out: Path) -> None:
    from slqa.training.recipe import load_recipe

    recipe = load_recipe(name, overrides)
    with _processes() as processes:
        from slqa.training import run

        outcome = run.train(recipe, out, processes)
    if outcome:
        scope = f"F1 on {outcome.questions:,} held-out questions"
        _report(scope, outcome.f1_before, outcome.f1, 1, out)


def _train_matcher(name: str, overrides: list[str], out: Path) -> None:
    from slqa.training.matching.recipe import load_matcher_recipe

    recipe = load_matcher_recipe(name, overrides)
    with _processes() as processes:
        from slqa.training.matching.run import train_matcher

        outcome = train_matcher(recipe, out, processes)
    if outcome:
        figure, decimals = ("MAP", 3) if outcome.figure == "map" else ("Accuracy", 1)
        scope = f"{figure} on {outcome.pairs:,} validation pairs"
        _report(scope, outcome.value_before, outcome.value, decimals, out)


def _train_translator(name: str, overrides: list[str], out: Path) -> None:
    from slqa.training.translation.recipe import load_translator_recipe

    recipe = load_translator_recipe(name, overrides)
    with _processes() as processes:
        from slqa.training.translation.run import TRANSLATIONS, train_translator

        outcome = train_translator(recipe, out, processes)
    if outcome:
        print(f"BLEU: {outcome.dev_bleu:.1f} on dev, {outcome.test_bleu:.1f} on test.")
        print(f"The test set's translations are in {one_line(str(out / TRANSLATIONS))}")


@contextmanager
def _processes() -> Iterator["Processes"]:
    from slqa.training.processes import joined_processes

    with joined_processes() as processes:
        if not processes.leads:
            logging.getLogger("slqa").setLevel(logging.ERROR)
        yield processes


def _report(scope: str, before: float | None, after: float, decimals: int, out: Path) -> None:
    change = "" if before is None else f"{before:.{decimals}f} before, "
    print(f"{scope}: {change}{after:.{decimals}f}{' after' if change else ''}.")
    print(f"Use the model with --model {one_line(str(out))}")
