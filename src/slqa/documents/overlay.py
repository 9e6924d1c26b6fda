"""Build the document of a text file, which keeps its text and has its markup hidden in place."""

import re
from itertools import pairwise

from slqa.documents.document import Document, Outline
from slqa.documents.hyphens import find_compounds, is_suspended
from slqa.documents.typography import COLOUR_CODE
from slqa.text.words import HIDDEN

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n|\r|\n|\Z)")
_BROKEN = re.compile(
    r"[-\u2010\xad](?<=\w.)[ \t\0\u2060]*+(?:\r\n|\r|\n)[ \t\f\u2060]*+(?=(\w{1,40}))"
)
_LAST_WORD = re.compile(r"\b\w+\Z")


def find_lines(text: str) -> list[tuple[int, int]]:
    """The span of each line, without its LF, CRLF or CR."""
    return [match.span(1) for match in _LINE.finditer(text)]


class Overlay:
    """Takes the blocks of `text` in order. What lies in none of them is not read."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.outline = Outline()
        self._parts: list[str] = []
        self._end = 0

    def add(self, start: int, readable: str, level: int | None = None) -> None:
        """Add a block that reads as `readable`, or a heading if it has a `level`."""
        readable = COLOUR_CODE.sub(lambda code: HIDDEN * len(code[0]), readable)
        visible = readable.replace(HIDDEN, "")
        if not visible.strip():
            return
        if start > self._end:
            gap = start - self._end
            self._parts.append("\n\n" if gap == 2 else "\u2029".ljust(gap))
        self._parts.append(readable)
        self._end = start + len(readable)
        if level is None:
            self.outline.add(start, self._end)
        else:
            self.outline.add_heading(start, self._end, visible, level)

    def finish(self, title: str | None = None, page_starts: tuple[int, ...] = ()) -> Document:
        readable = _mend_words("".join(self._parts).ljust(len(self.text)))
        return Document(
            text=self.text,
            readable=self.text if readable == self.text else readable,  # one copy where it can be
            blocks=tuple(self.outline.blocks),
            title=title or self.outline.title,
            page_starts=page_starts,
            has_lines=True,
        )


def _mend_words(readable: str) -> str:
    """Hide the line end inside each broken word, and the hyphen unless it belongs there."""
    spans, halves = [], []
    for match in _BROKEN.finditer(readable):
        left = _LAST_WORD.search(readable[max(0, match.start() - 40) : match.start()])
        if left and not is_suspended(readable[match.end() : match.end() + 40]):
            spans.append(match.span())
            halves.append((left[0], match[1]))
    edges = [0]
    for (start, end), compound in zip(spans, find_compounds(halves, readable), strict=True):
        edges += (start + compound, end)
    return "".join(
        HIDDEN * (end - start) if number % 2 else readable[start:end]
        for number, (start, end) in enumerate(pairwise([*edges, len(readable)]))
    )
