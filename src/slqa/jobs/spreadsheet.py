"""Write CSV that a spreadsheet opens as the text it is."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from slqa.files import replacing

LONGEST_CELL = 32_000  # Excel holds 32,767 characters

_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff"
_BREAK = re.compile(rf"(?<! ) *+[{_CONTROLS}][ {_CONTROLS}]*+")
# Where the comma marks decimals, a spreadsheet starts a new cell at each semicolon.
_FORMULA = re.compile(r"\A(?=[\s\u200b\ufeff]*+[=+\-@＝＋－＠])|(?<=;)(?=\"*+[=+\-@])")


def safe_cell(text: str) -> str:
    """`text` on one line, with an apostrophe before whatever could be run as a formula."""
    return _FORMULA.sub("'", _BREAK.sub(" ", text[:LONGEST_CELL]).strip())


def write_sheet(path: Path, rows: Iterable[Iterable[str]]) -> None:
    """Excel reads UTF-8 only after a byte-order mark. A file's name need not be valid Unicode."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(safe_cell, row) for row in rows)
