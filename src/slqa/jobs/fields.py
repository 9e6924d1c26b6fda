"""The named questions that `slqa extract` asks of every file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slqa.datasets.toml_text import parse_toml
from slqa.errors import InputError

LARGEST_FILE = 1_000_000
_EXAMPLE = 'write each as name = "A question?"'


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    question: str
    min_score: float | None = None


def read_fields(path: Path) -> list[Field]:
    """The fields of a TOML file, at its top level or under `[fields]`, in the file's order."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise InputError("it is over 1 MB; the file of fields comes first, then the documents")
        fields = [_field(name, value) for name, value in _entries(parse_toml(data, _EXAMPLE))]
        if not fields:
            raise InputError(f"it names no fields; {_EXAMPLE}")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name a TOML file of fields") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return fields


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if name == "fields" and isinstance(value, dict):
            yield from value.items()
        else:
            yield name, value


def _field(name: str, value: object) -> Field:
    table: dict[str, Any] = value if isinstance(value, dict) else {"question": value}
    question, min_score = table.get("question"), table.get("min_score")
    if not name.strip():
        raise InputError(f"a field has an empty name; {_EXAMPLE}")
    if unknown := sorted(table.keys() - {"question", "min_score"}):
        raise InputError(
            f"field {name!r} has the key {unknown[0]!r}; a field takes question and min_score"
        )
    if not isinstance(question, str) or not question.strip():
        raise InputError(f"field {name!r} has no question; {_EXAMPLE}")
    if min_score is not None and (type(min_score) not in (int, float) or not 0 <= min_score <= 1):
        raise InputError(f"field {name!r} has min_score {min_score!r}; give a number from 0 to 1")
    return Field(name, question, min_score)
