"""Recipes: TOML files that say what to train, on what, and how."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from slqa.errors import InputError
from slqa.runtime.description import (
    LanguageModelSettings,
    NetworkSettings,
    Positive,
    ReadingSettings,
    Settings,
    Share,
)
from slqa.runtime.folder import open_folder
from slqa.text.encodings import decode

_PACKAGED = files("slqa.training") / "recipes"
_FIXED_BY_WEIGHTS = ("language_model", "network")

Rate = Annotated[float, Meta(ge=0, lt=1)]


class DataSettings(Settings, frozen=True, kw_only=True):
    train: str = ""  # a file in any format that `slqa.datasets` reads
    source: str = ""  # where to get it, said when it is missing
    calibration: str = ""  # a file of other text, since held-out rows are like the training rows
    held_out: Annotated[float, Meta(gt=0, lt=1)] = 0.05  # this share of documents validates
    most_questions: Positive | None = None  # train on a fixed sample of whole passages
    validation_questions: Positive = 1500  # of those held out, this many draw the curve
    casual_questions: Share = 0.0  # lower-cased, with no question mark
    short_passages: Share = 0.0  # questions asked again of their answer's sentence alone
    hard_negatives: Share = 0.4  # questions also asked of a similar passage with no answer
    easy_negatives: Share = 0.08  # or of an unrelated one


class OptimiserSettings(Settings, frozen=True, kw_only=True):
    epochs: Annotated[float, Meta(gt=0, le=10_000)] = 2.0
    batch_questions: Positive = 32
    learning_rate: Annotated[float, Meta(gt=0)] = 0.0015
    warm_up: Rate = 0.05  # share of steps; the rate then falls linearly to zero
    weight_decay: Annotated[float, Meta(ge=0)] = 0.01
    dropout: Rate = 0.1
    clip_norm: Annotated[float, Meta(gt=0)] = 5.0
    null_weight: Annotated[float, Meta(ge=0)] = 0.5  # of the loss for answering from a negative
    seed: Annotated[int, Meta(ge=0)] = 0
    validations: Positive = 10


class Recipe(Settings, frozen=True, kw_only=True):
    start_from: str = ""  # a shipped model's name or a model folder
    language_model: LanguageModelSettings
    network: NetworkSettings = NetworkSettings()
    reading: ReadingSettings = ReadingSettings()
    data: DataSettings = DataSettings()
    training: OptimiserSettings = OptimiserSettings()


def packaged_recipes() -> list[str]:
    return sorted(path.name.removesuffix(".toml") for path in _PACKAGED.iterdir())


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Read a packaged recipe or a TOML file, then apply overrides such as `training.epochs=3`."""
    source = _PACKAGED / f"{name}.toml" if name in packaged_recipes() else Path(name)
    if not source.is_file():
        raise InputError(
            f"{name} is neither a file nor a packaged recipe ({', '.join(packaged_recipes())})"
        )
    try:
        table = tomllib.loads(decode(source.read_bytes()))
        for override in overrides:
            _override(table, override)
        if isinstance(table.get("start_from"), str) and table["start_from"]:
            _inherit(table)
        return msgspec.convert(table, Recipe, strict=False)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"recipe {name}: {str(error).replace('$.', '')}") from error


def _override(table: dict[str, Any], override: str) -> None:
    path, equals, text = override.partition("=")
    *sections, key = path.strip().split(".")
    for section in sections:
        table = table.setdefault(section, {}) if isinstance(table, dict) else table
    if not equals or not isinstance(table, dict):
        raise InputError(f"--set {override}: write SECTION.KEY=VALUE, as in training.epochs=3")
    # Anything else stays text, and becomes a number only where the setting is one.
    table[key] = tomllib.loads(f"v = {text}")["v"] if text[:1] in ("[", "{", '"') else text


def _inherit(table: dict[str, Any]) -> None:
    """Take what the starting model's weights fix from that model."""
    inherited = msgspec.to_builtins(open_folder(table["start_from"]).description)
    for section in _FIXED_BY_WEIGHTS:
        if section in table:
            raise InputError(f"[{section}] is fixed by the model in start_from; remove one of them")
        table[section] = inherited[section]
    reading = table.get("reading", {})
    table["reading"] = inherited["reading"] | reading if isinstance(reading, dict) else reading
