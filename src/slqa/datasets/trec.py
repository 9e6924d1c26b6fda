"""The files of `trec_eval`: a run of scored candidates, and the judgements that it is held to."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from slqa.datasets.opening import open_text
from slqa.errors import InputError
from slqa.files import replacing

#: A number for each candidate of each query.
Run: TypeAlias = dict[str, dict[str, float]]

_RUN = "QUERY Q0 CANDIDATE RANK SCORE NAME"
_JUDGEMENTS = "QUERY 0 CANDIDATE GRADE"
_JUDGEMENT = re.compile(r"\s*\S+[ \t]+Q?0[ \t]+\S+[ \t]+-?[0-9]+[ \t]*(?:[\r\n]|\Z)")


def read_run(path: Path) -> Run:
    return _read(path, _RUN, "SCORE")


def read_judgements(path: Path) -> Run:
    return _read(path, _JUDGEMENTS, "GRADE")


def holds_run(path: Path) -> bool:
    """The other kind of predictions is JSON."""
    with open_text(path) as text:
        head = text.read(4096).strip("\ufeff \t\r\n")
    return not head.startswith(("{", "[")) and len(head.split()) >= len(_RUN.split())


def holds_judgements(path: Path) -> bool:
    with open_text(path) as text:
        return _JUDGEMENT.match(text.read(4096)) is not None


def write_run(path: Path, run: Mapping[str, Mapping[str, float]]) -> None:
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        for query, scores in run.items():
            for rank, candidate in enumerate(sorted(scores, key=lambda c: -scores[c]), 1):
                file.write(f"{query} Q0 {candidate} {rank} {scores[candidate]!r} slqa\n")


def _read(path: Path, layout: str, wanted: str) -> Run:
    columns = layout.split()
    table: Run = {}
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if not (cells := line.strip("\ufeff\x00\x1a").split()):
                continue
            try:
                value = float(dict(zip(columns, cells, strict=True))[wanted])
            except ValueError:
                value = math.nan
            if math.isnan(value):
                raise InputError(f"line {number} is not in trec_eval's form, {layout}")
            query, _, candidate, *_ = cells
            if candidate in table.setdefault(query, {}):
                raise InputError(f"line {number} repeats candidate {candidate} of query {query}")
            table[query][candidate] = value
    return table
