"""Find and read recipes: TOML files that say what to train, on what, and how."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from slqa.datasets.toml_text import BACKSLASH_ADVICE, parse_toml
from slqa.errors import InputError
from slqa.runtime.description import Settings

_PACKAGED = files("slqa.training") / "recipes"
_CONTROL = re.compile(r"[\x00-\x1f]")

S = TypeVar("S", bound=Settings)


def packaged_recipes() -> list[str]:
    return sorted(path.name.removesuffix(".toml") for path in _PACKAGED.iterdir())


def read_table(name: str, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Read a packaged recipe or a TOML file, then apply overrides such as `training.epochs=3`."""
    source = _PACKAGED / f"{name}.toml" if name in packaged_recipes() else Path(name)
    if not source.is_file():
        raise InputError(
            f"{name} is neither a file nor a packaged recipe ({', '.join(packaged_recipes())})"
        )
    try:
        table = parse_toml(source.read_bytes(), 'write each setting as key = 3 or key = "text"')
        _check_paths(table)
    except OSError as error:
        raise InputError(f"recipe {name}: {error.strerror}; check the file") from error
    except InputError as error:
        raise InputError(f"recipe {name}: {error}") from None
    for override in overrides:
        _override(table, override)
    return table


def parse_table(name: str, table: dict[str, Any], kind: type[S]) -> S:
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"recipe {name}: {str(error).replace('$.', '')}") from error


def training_file(name: str, source: str) -> Path:
    """`data.train`, which must exist. `source` says where to get it."""
    if not (path := Path(name).expanduser()).is_file():
        problem = f"{path} is missing" if name else "the recipe names no training data"
        hint = f" ({source})" if source else ""
        raise InputError(f"{problem}; give a file with --set data.train=FILE{hint}")
    return path


def dotted(recipe: Settings) -> dict[str, Any]:
    """Every setting, under the name that `--set` knows it by."""
    named: dict[str, Any] = {}
    for section, value in msgspec.to_builtins(recipe).items():
        inner = value if isinstance(value, dict) else {"": value}
        named |= {f"{section}.{key}".rstrip("."): setting for key, setting in inner.items()}
    return named


def _check_paths(table: dict[str, Any]) -> None:
    r"""To TOML, "data\train.json" holds a tab. Only `source` is free text."""
    for key, value in table.items():
        if isinstance(value, dict):
            _check_paths(value)
        elif isinstance(value, str) and key != "source" and (found := _CONTROL.search(value)):
            raise InputError(f"{key} holds the control character {found[0]!r}; {BACKSLASH_ADVICE}")


def _override(table: dict[str, Any], override: str) -> None:
    path, equals, text = override.partition("=")
    *sections, key = path.strip().split(".")
    for section in sections:
        table = table.setdefault(section, {}) if isinstance(table, dict) else table
    if not equals or not isinstance(table, dict):
        raise InputError(f"--set {override}: write SECTION.KEY=VALUE, as in training.epochs=3")
    # Anything else stays text, and becomes a number only where the setting is one.
    try:
        table[key] = tomllib.loads(f"v = {text}")["v"] if text[:1] in ("[", "{", '"') else text
    except (ValueError, RecursionError):
        raise InputError(
            f'--set {path}: its value is not valid TOML; write a list as ["a", "b"], '
            "and keep the shell from removing the quotes"
        ) from None
