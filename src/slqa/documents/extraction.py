"""Build the document of a file whose text has to be extracted, block by block."""

import re
from collections.abc import Sequence

from slqa.documents.document import Document, Outline
from slqa.documents.typography import COLOUR_CODE

_UNSEEN = re.compile(COLOUR_CODE.pattern + "|[\x00-\x08\x0e-\x1b\x7f\xad\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_HEADER_WORDS = 8


def tidy(text: str) -> str:
    """One line with single spaces, and without soft hyphens or what is not valid text."""
    return " ".join(_SURROGATE.sub("\ufffd", _UNSEEN.sub("", text.replace("\0", " "))).split())


def raise_digits(superscript: str) -> str:
    """Keep a power or a note's mark from running into a number, as 10⁶ would into 106."""
    return superscript.translate(_RAISED) if superscript.strip("-− ").isdigit() else superscript


class Extraction:
    """Takes blocks in reading order, and parts them with blank lines."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.warnings: list[str] = []
        self._blocks: list[str] = []
        self.next_start = 0

    def add(self, text: str, level: int | None = None) -> None:
        """Add a block that keeps its single line ends, or a heading if it has a `level`."""
        text = "\n".join(filter(None, map(tidy, text.split("\n"))))
        if not text:
            return
        start, end = self.next_start, self.next_start + len(text)
        if level is None:
            self.outline.add(start, end)
        else:
            self.outline.add_heading(start, end, text, level)
        self._blocks.append(text)
        self.next_start = end + 2

    def add_table(self, rows: Sequence[Sequence[str]], has_header: bool | None = None) -> None:
        """Add each row as a sentence. If the file does not mark a header, the first row tells."""
        table = [cells for row in rows if any(cells := [tidy(cell) for cell in row])]
        if has_header is None:
            has_header = bool(table) and _looks_like_header(table[0])
        header = table.pop(0) if has_header and len(table) > 1 else []
        for row in table:
            self.add(_describe_row(row, header))
        used = {column for row in table for column, cell in enumerate(row) if cell}
        self.add("; ".join(name for i, name in enumerate(header) if name and i not in used))

    def finish(self, title: str | None = None, page_starts: tuple[int, ...] = ()) -> Document:
        text = "\n\n".join(self._blocks)
        return Document(
            text=text,
            readable=text,
            blocks=tuple(self.outline.blocks),
            title=tidy(title or "") or self.outline.title,
            page_starts=tuple(min(start, len(text)) for start in page_starts),
            warnings=tuple(self.warnings),
        )


def _looks_like_header(row: Sequence[str]) -> bool:
    """Two columns are taken for labels and values, which reads well even if they have a header."""
    return (
        len(row) > 2
        and all(row[1:])
        and all(len(cell.split()) <= _HEADER_WORDS and not cell.endswith(":") for cell in row)
        and all(any(map(str.isalpha, cell)) or _is_year(cell) for cell in row[1:])
    )


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdigit() and cell.startswith(("19", "20"))


def _describe_row(row: Sequence[str], header: Sequence[str]) -> str:
    """`Model: X200; Weight: 2 kg.`, or without a header `Tenant: Ana Marsh.`"""
    names = [*header[: len(row)], *[""] * (len(row) - len(header))]
    cells = [
        f"{name.rstrip(':')}: {cell}" if name else cell
        for name, cell in zip(names, row, strict=True)
        if cell
    ]
    if len(cells) == 2 and not header:
        cells[0] = cells[0].rstrip(":") + ":"
    joined = " ".join(
        [*(cell if cell[-1] == ":" else f"{cell};" for cell in cells[:-1]), cells[-1]]
    )
    return joined if joined[-1] in ".!?:;," or len(cells) == 1 else f"{joined}."
