"""Put the runs of a PDF page in reading order, whatever order they were drawn in."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from statistics import median

from slqa.documents.pdf_pages import Page, Run

_MARKER = re.compile(r"\W|\(?\w{1,4}[.)]|[\d.]{1,9}")  # of a list item or a numbered heading
_LEADER = re.compile(r" ?(?:\. ?){5,}+")  # from an entry to its page or price
_MOST_COLUMNS = 8
_ALIGNED = 1.5  # points


@dataclass(slots=True)
class Line:
    """A line of text, or with several `cells` a row of a table."""

    cells: list[str]
    page: int
    left: float
    right: float
    y: float
    size: float
    bold: bool
    column: tuple[float, float]  # its left and right edge

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def arrange(page: Page) -> list[Line]:
    """The lines of a page. Text at another angle comes before the rest."""
    turns = Counter(run.turn for run in page.runs)
    return [
        line
        for turn, _ in reversed(turns.most_common())
        for column in _split_columns([run for run in page.runs if run.turn == turn], _MOST_COLUMNS)
        for line in _make_lines(column, page.number)
    ]


def group_rows(runs: list[Run]) -> list[list[Run]]:
    """The runs that share a baseline, from top to bottom and from left to right."""
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: -run.y):
        if rows and rows[-1][0].y - run.y < 0.5 * min(run.size, rows[-1][0].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _split_columns(runs: list[Run], depth: int) -> list[list[Run]]:
    """Split at a gutter, in each band of the page that nothing crosses it in, and again inside."""
    edges = Counter(round(run.left) for run in runs)
    for edge, _ in edges.most_common(_MOST_COLUMNS if depth else 0):
        gutter = edge - _ALIGNED
        if not any(run.right < gutter for run in runs):
            continue
        parts: list[list[Run]] = [[]]
        rows = [(any(r.left < gutter < r.right for r in row), row) for row in group_rows(runs)]
        for crossed, band in groupby(rows, itemgetter(0)):
            inside = [run for _, row in band for run in row]
            left = [run for run in inside if run.left < gutter]
            right = [run for run in inside if run.left >= gutter]
            if not crossed and _are_columns(left, right):
                parts += (left, right, [])
            else:
                parts[-1] += inside
        if len(parts) > 1:
            return [column for part in parts if part for column in _split_columns(part, depth - 1)]
    return [runs]


def _are_columns(left: list[Run], right: list[Run]) -> bool:
    """Tell columns of prose from those of a table, whose cells are short and begin afresh."""
    if len(left) < 2 or not right:
        return False
    lengths = [median(len(run.text) for run in side for _ in run.text) for side in (left, right)]
    flowing = [sum(run.text[0].islower() for run in side) for side in (left, right)]
    sentences = [any(run.text.endswith(".") for run in side) for side in (left, right)]
    if max(run.order for run in left) < min(run.order for run in right):
        # Tables are drawn row by row, though a form may have all its labels drawn first.
        labels = sum(run.text.endswith(":") for run in left) > len(left) / 2
        return not labels and (min(lengths) >= 15 or (lengths[0] >= 18 and flowing[0] >= 2))
    if len(right) < 2 or min(lengths) < 18:
        return False
    return all(flowing) or all(sentences) or (min(lengths) >= 30 and len(left) > 8)


def _make_lines(runs: list[Run], page: int) -> list[Line]:
    column = min(run.left for run in runs), max(run.right for run in runs)
    rows = group_rows(runs)
    lines: list[Line] = []
    cell_edges: list[float] = []  # of the last line, if it is a row of a table
    for place, row in enumerate(rows):
        main = max(row, key=lambda run: len(run.text))
        if (
            cell_edges
            and lines[-1].y - main.y < 1.4 * main.size
            and _wrap(row, cell_edges, lines[-1])
        ):
            lines[-1].y = main.y
            continue
        near = [
            run
            for other in rows[max(place - 3, 0) : place + 4]
            if other is not row
            for run in other[1:]
        ]
        cells = [row[0].text]
        cell_edges = [row[0].left]
        for before, run in zip(row, row[1:], strict=False):  # noqa: RUF007
            gap = (run.left - before.right) / run.size
            marked = len(row) == 2 and _MARKER.fullmatch(before.text)
            if not marked and (gap > 3 or (gap > 0.5 and any(_align(run, r) for r in near))):
                cells.append(run.text)
                cell_edges.append(run.left)
            else:
                cells[-1] += " " + run.text
        cells = [_LEADER.sub(" … ", cell).strip() for cell in cells]
        if len(cells) == 1:
            cell_edges = []
        bold = all(run.bold for run in row)
        lines.append(Line(cells, page, row[0].left, row[-1].right, main.y, main.size, bold, column))
    return lines


def _align(one: Run, other: Run) -> bool:
    """Whether two runs start together or share a centre, or are numbers that end together."""
    left, right = one.left - other.left, one.right - other.right
    numeric = one.text[-1].isdigit() and len(one.text) < 20
    return (
        abs(left) < _ALIGNED / 3
        or abs(left + right) < _ALIGNED / 3
        or (numeric and abs(right) < _ALIGNED)
    )


def _wrap(row: list[Run], edges: list[float], line: Line) -> bool:
    """If `row` only carries on some cells of `line`, add it to them."""
    places = [i for run in row for i, edge in enumerate(edges) if abs(run.left - edge) < _ALIGNED]
    if len(places) != len(row) or (
        places[0] == 0 and not (row[0].text[0].islower() and len(row) < len(edges))
    ):
        return False
    for place, run in zip(places, row, strict=True):
        line.cells[place] += " " + run.text
    return True
