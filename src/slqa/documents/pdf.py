"""Read a PDF: its pages' lines are put in order, and then joined into paragraphs."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from slqa.documents.document import Document
from slqa.documents.errors import UnreadableError
from slqa.documents.extraction import Extraction
from slqa.documents.hyphens import find_compounds, is_suspended
from slqa.documents.pdf_layout import Line, arrange
from slqa.documents.pdf_margins import remove_running_text
from slqa.documents.pdf_pages import read_pages
from slqa.documents.typography import BULLET, LABEL, are_fields, ends_sentence, looks_like_heading

_BROKEN = re.compile(r"(\w{1,40})[-\u2010\xad]\Z")
_FIRST_WORD = re.compile(r"\w{1,40}")
_FILE_NAME = re.compile(r"untitled|\(anonymous\)|microsoft word - .*|.*\.\w{3,4}", re.IGNORECASE)
_BOLD_LEVEL = 7
_NAMED_PAGES = 20
_WIDEST_SPACING = 3.0  # ems from line to line in a double-spaced paragraph


@dataclass(slots=True)
class _Paragraph:
    """Lines that run on, or the rows of a table that are on one page."""

    lines: list[Line]
    level: int | None = None
    texts: list[str] = field(default_factory=list)  # each with what joins it to the next


def read(data: bytes, name: str) -> Document:
    pages, stated_title = read_pages(data, name)
    running = deque(remove_running_text(pages))
    lines = [line for page in pages for line in arrange(page)]
    extraction = Extraction()
    for problem in dict.fromkeys(page.problem for page in pages if page.problem):
        if not lines:
            raise UnreadableError(name, problem)
        numbers = [str(page.number) for page in pages if page.problem == problem]
        listed = ", ".join(numbers[:_NAMED_PAGES]) + (", ..." if numbers[_NAMED_PAGES:] else "")
        which = f"{len(numbers)} pages ({listed}) were" if numbers[1:] else f"page {listed} was"
        extraction.warnings.append(f"{which} not read, {problem}")

    paragraphs = _gather(lines)
    _mend_words(paragraphs)
    _rank_headings(paragraphs)
    starts = _write(paragraphs, running, extraction)
    starts += [extraction.next_start] * (len(pages) - len(starts))
    titles = ("".join(p.texts) for p in paragraphs[:3] if p.level == 1)
    title = next(titles, None) or (None if _FILE_NAME.fullmatch(stated_title) else stated_title)
    return extraction.finish(title, tuple(starts))


def _write(
    paragraphs: list[_Paragraph], running: deque[tuple[int, str]], extraction: Extraction
) -> list[int]:
    """Add the text to `extraction`, and return where each page starts, up to the last with text."""
    starts = [0]
    for paragraph in paragraphs:
        page = paragraph.lines[0].page
        starts += [extraction.next_start] * (page - len(starts))
        while running and running[0][0] <= page:
            extraction.add(running.popleft()[1])
        if len(paragraph.lines[0].cells) > 1:
            rows = [line.cells for line in paragraph.lines]
            marked = paragraph.lines[0].bold and not paragraph.lines[-1].bold
            for place, (_, alike) in enumerate(groupby(rows, len)):
                extraction.add_table(list(alike), False if place else marked or None)
            continue
        offset = extraction.next_start
        for line, text in zip(paragraph.lines, paragraph.texts, strict=True):
            starts += [offset] * (line.page - len(starts))
            offset += len(text)
        extraction.add("".join(paragraph.texts), paragraph.level)
    for page, text in running:
        starts += [extraction.next_start] * (page - len(starts))
        extraction.add(text)
    return starts


def _gather(lines: list[Line]) -> list[_Paragraph]:
    steps = [
        (above.y - below.y) / below.size
        for above, below in pairwise(lines)
        if below.text[0].islower() and above.page == below.page and above.y > below.y
    ]
    steps = [step for step in steps if step <= _WIDEST_SPACING]
    spacing = median(steps) if steps else 1.3  # from one line of a paragraph to the next, in ems
    paragraphs = [_Paragraph([line]) for line in lines[:1]]
    for above, below in pairwise(lines):
        if _runs_on(above, below, spacing):
            paragraphs[-1].lines.append(below)
        else:
            paragraphs.append(_Paragraph([below]))
    return paragraphs


def _runs_on(above: Line, below: Line, spacing: float) -> bool:
    turns = above.page != below.page or above.y <= below.y  # to another page or column
    step = 0 if turns else (above.y - below.y) / below.size
    if len(above.cells) > 1 or len(below.cells) > 1:
        return min(len(above.cells), len(below.cells)) > 1 and not turns and step < 4
    resized = abs(above.size / below.size - 1)
    if resized > 0.15 or step > _WIDEST_SPACING or are_fields(above.text, below.text):
        return False
    closed = ends_sentence(above.text)
    if below.text[0].islower() and not closed and not BULLET.match(below.text):
        return True
    if resized > 0.06 or step > spacing + 0.25:
        return False
    # How much of its column the line would fill with the next word on it.
    word = (below.right - below.left) * (len(below.text.split()[0]) + 1) / len(below.text)
    filled = (above.right + word - above.column[0]) / max(above.column[1] - above.column[0], 1)
    if BULLET.match(below.text) or LABEL.match(below.text):
        listed = BULLET.match(above.text) or LABEL.match(above.text) or above.text.endswith(":")
        return filled > 0.9 and not closed and not listed
    if above.bold != below.bold and (closed or filled < 0.9):
        return False
    indent = (below.left - below.column[0]) - (above.left - above.column[0])
    if closed:
        return filled > 0.85 and (indent < 0.7 * below.size or bool(BULLET.match(above.text)))
    return filled > 0.6 or (above.bold and below.bold and not turns)


def _mend_words(paragraphs: list[_Paragraph]) -> None:
    """Fill in `texts`, so that a word broken at a line end is whole again."""
    breaks = list(_find_breaks(paragraphs))
    whole = "\n".join(line.text for paragraph in paragraphs for line in paragraph.lines)
    for paragraph in paragraphs:
        paragraph.texts = [line.text.replace("\xad", "-") + " " for line in paragraph.lines]
    compounds = find_compounds([halves for _, _, halves in breaks], whole)
    for (paragraph, place, _), compound in zip(breaks, compounds, strict=True):
        soft = paragraph.lines[place].text.endswith("\xad")
        paragraph.texts[place] = paragraph.texts[place][: -1 if compound and not soft else -2]


def _find_breaks(paragraphs: list[_Paragraph]) -> Iterator[tuple[_Paragraph, int, tuple[str, str]]]:
    for paragraph in paragraphs:
        for place, (above, below) in enumerate(pairwise(paragraph.lines)):
            left, right = _BROKEN.search(above.text[-41:]), _FIRST_WORD.match(below.text)
            if left and right and not is_suspended(below.text):
                yield paragraph, place, (left[1], right[0])


def _rank_headings(paragraphs: list[_Paragraph]) -> None:
    """Short paragraphs in larger type are headings, by size. Short bold ones come below those."""
    weights: Counter[int] = Counter()
    for paragraph in paragraphs:
        weights[round(paragraph.lines[0].size)] += sum(map(len, paragraph.texts))
    body = max(weights, key=weights.__getitem__, default=0)
    larger = sorted((size for size in weights if size > 1.12 * body), reverse=True)
    for paragraph in paragraphs:
        first, text = paragraph.lines[0], "".join(paragraph.texts).strip()
        if len(first.cells) > 1 or " … " in text:  # a table, or a table of contents
            continue
        if round(first.size) in larger and len(text) < 200 and not text.endswith("."):
            paragraph.level = min(larger.index(round(first.size)) + 1, _BOLD_LEVEL - 1)
        elif all(line.bold for line in paragraph.lines) and looks_like_heading(text):
            paragraph.level = _BOLD_LEVEL
