"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

from slqa.datasets.records import names_a_question, read_record, refuse_twins, roles
from slqa.datasets.row import Row
from slqa.errors import InputError

LONGEST_CELL = 100_000_000  # characters
_SEPARATORS = "\t,;|"
_TITLE_LINES = 50
_LONGEST_HEADER = 1 << 16
# A table that was pasted from Markdown brings a rule under its header, and a fence.
_BLANK = re.compile(r"[ \t\xa0\x00\x1a]*+(?:(?::?-{3,}+:?|```) *+)?")


@dataclass(frozen=True, slots=True)
class _Layout:
    lines_above: int
    separator: str
    padded: bool  # a space follows each separator
    quoted: bool = True


def read_table(text: IO[str]) -> Iterator[Row]:
    header, records = open_table(text, names_a_question)
    if not header:
        raise InputError(
            "it neither begins with { or [ as JSON does, nor has a header row that names "
            'a "context" and a "question" column'
        )
    refuse_twins(header, roles(tuple(header)).values())
    for line, record in records:
        try:
            yield read_record(record)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None


def open_table(
    text: IO[str], is_header: Callable[[list[str]], bool]
) -> tuple[list[str], Iterator[tuple[int, dict[str, str]]]]:
    """The header, empty if there is none, and the rows below it, which are read when asked for."""

    def records(layout: _Layout) -> Iterator[tuple[int, dict[str, str]]]:
        # The limit belongs to the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        yield from _records(
            text, _settle_quoting(text, layout) if layout.separator == "\t" else layout
        )

    for number in range(_TITLE_LINES):
        line = text.readline(_LONGEST_HEADER)
        for separator in _SEPARATORS:
            if is_header(header := next(csv.reader([line], delimiter=separator), [])):
                return header, records(_Layout(number, separator, padded=f"{separator} " in line))
    return [], iter(())


def _settle_quoting(text: IO[str], layout: _Layout) -> _Layout:
    """Many TSV files have no quoting, and a cell that opens with a quotation means nothing."""
    rows: dict[bool, int] = {}
    failures = []
    for quoted in (True, False):
        try:
            rows[quoted] = sum(1 for _ in _records(text, replace(layout, quoted=quoted)))
        except InputError as error:
            failures.append(error)
    if not rows:
        raise failures[0]
    # A quotation that opens in one whole row and closes in another has not joined them.
    joins_rows = len(rows) == 2 and rows[True] < rows[False] and _is_rectangular(text, layout)
    return replace(layout, quoted=True in rows and not joins_rows)


def _is_rectangular(text: IO[str], layout: _Layout) -> bool:
    text.seek(0)
    lines = (line for line in islice(text, layout.lines_above, None) if line.strip("\r\n"))
    return len({line.count(layout.separator) for line in lines}) == 1


def _records(text: IO[str], layout: _Layout) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header's names, with the line it starts on."""
    text.seek(0)
    rows = csv.reader(
        (line.removeprefix("\ufeff") for line in islice(text, layout.lines_above, None)),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.padded,
        strict=True,  # otherwise one unclosed quotation mark swallows the rows after it
    )
    line = layout.lines_above + 1
    header: list[str] = []
    try:
        for cells in rows:
            if not header:
                header = cells
            elif _spills(cells, header, layout):
                raise InputError(
                    f"line {line} has {len(cells)} cells, but the header has {len(header)}; "
                    f"put double quotes around a cell that holds {layout.separator!r}"
                )
            elif cells != header and not all(map(_BLANK.fullmatch, cells)):
                cells += [""] * (len(header) - len(cells))
                yield line, dict(zip(header, cells, strict=False))
            line = layout.lines_above + rows.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row at line {line} is not valid CSV ({error}); "
            "close each quoted cell, and double any quotation mark inside it"
        ) from None


def _spills(cells: list[str], header: list[str], layout: _Layout) -> bool:
    """Whether a cell was cut at a separator in its text, which moved the rest to the right.

    Extra cells that are empty may be only trailing separators. But a comma in prose has a space
    after it, and gives the cut away.
    """
    extra = cells[len(header) :]
    if "".join(extra).strip():
        return True
    in_prose = layout.separator in ",;" and any(
        cell.startswith(" ") and cell.strip() for cell in cells[1:]
    )
    return bool(extra) and in_prose
