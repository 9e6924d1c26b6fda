"""Cut a document into passages of the size that the reader was trained on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from slqa.documents.document import Block, Document

SHORT_WORDS = 30  # a block with fewer joins its short neighbours,
JOINED_WORDS = 120  # up to this many
LONG_WORDS = 300  # a block with more is split
PIECE_WORDS = 200  # into pieces of up to this many
LONGEST_PASSAGE = 4000  # characters, whatever they are

# A piece is built of runs: sentences, or stretches of a sentence that is too long to be one.
_RUN_WORDS = PIECE_WORDS // 2
_RUN_CHARACTERS = LONGEST_PASSAGE // 4
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)(?<!\bNo)[.!?]["'’”)\]\u2060]*+\s++(?![a-z])|。"""
)
_STRETCH = re.compile(rf"\s*+(?:\S++\s*+){{1,{_RUN_WORDS // 4}}}")
_BLANK = " \t\r\n\f\v\xa0\u2029\u2060\u200b\ufeff"


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A passage and its place: `text == document.text[start : start + len(text)]`."""

    text: str
    readable: str  # the same slice of `document.readable`
    start: int
    headings: tuple[str, ...]  # outermost first; the document's title is not repeated here
    line: int | None  # of the first character, from 1
    page: int | None
    page_turns: tuple[int, ...]  # offsets into `text` at which a new page starts

    def locate(self, offset: int) -> tuple[int | None, int | None]:
        """The page and the line of `text[offset]`."""
        page = None if self.page is None else self.page + bisect_right(self.page_turns, offset)
        line = None if self.line is None else self.line + _count_line_ends(self.text, 0, offset)
        return page, line


def cut_passages(document: Document) -> list[Excerpt]:
    """Cut passages, in order, that between them hold every readable word."""
    text, readable, pages = document.text, document.readable, document.page_starts
    excerpts = []
    line, counted = 1, 0
    for start, end, headings in _plan(document):
        trimmed = readable[start:end].lstrip(_BLANK)
        start = end - len(trimmed)
        trimmed = trimmed.rstrip(_BLANK)
        if not trimmed:
            continue
        end = start + len(trimmed)
        line += _count_line_ends(text, counted, start)
        counted = start
        page = bisect_right(pages, start)
        excerpt = Excerpt(
            text=text[start:end],
            readable=trimmed,
            start=start,
            headings=headings[1:] if headings[:1] == (document.title,) else headings,
            line=line if document.has_lines else None,
            page=page if pages else None,
            page_turns=tuple(turn - start for turn in pages[page : bisect_left(pages, end)]),
        )
        excerpts.append(excerpt)
    return excerpts


def _count_line_ends(text: str, start: int, end: int) -> int:
    # A CR whose LF is at `end` has not ended its line yet.
    lone_returns = text.count("\r", start, end) - text.count("\r\n", start, end + 1)
    return text.count("\n", start, end) + lone_returns


def _plan(document: Document) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    for group, words in _group(document):
        start, end, headings = group[0].start, group[-1].end, group[-1].headings
        if words <= LONG_WORDS and end - start <= LONGEST_PASSAGE:
            yield start, end, headings
        else:
            for piece in _split(document.readable, start, end):
                yield *piece, headings


def _group(document: Document) -> Iterator[tuple[list[Block], int]]:
    """Join headings to what follows them and short blocks to each other, and count the words."""
    group: list[Block] = []
    total = last_words = 0
    for block in document.blocks:
        words = len(document.readable[block.start : block.end].split(None, LONG_WORDS))
        if group:
            last = group[-1]
            if block.opens_record or block.start - last.end > _RUN_CHARACTERS:
                joins = False
            elif last.is_heading:
                joins = total < JOINED_WORDS and len(block.headings) > len(last.headings)
            else:
                joins = (
                    not block.is_heading
                    and block.headings == last.headings
                    and max(words, last_words) < SHORT_WORDS
                    and total + words <= JOINED_WORDS
                )
            if not joins:
                yield group, total
                group, total = [], 0
        group.append(block)
        total += words
        last_words = words
    if group:
        yield group, total


def _split(readable: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split into pieces, each of which begins with the last run of the one before."""
    total = last_words = 0
    last_start = start
    for run_start, run_end, words in _find_runs(readable, start, end):
        if total + words > PIECE_WORDS or run_end - start > LONGEST_PASSAGE:
            yield start, run_start
            start, total = last_start, last_words
        total += words
        last_start, last_words = run_start, words
    yield start, end


def _find_runs(readable: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    stops = [match.end() for match in _SENTENCE_END.finditer(readable, start, end)]
    for stop in (*stops, end):
        whole = stop - start <= _RUN_CHARACTERS and len(readable[start:stop].split()) <= _RUN_WORDS
        while start < stop:
            cut = stop if whole else _cut_stretch(readable, start, stop)
            yield start, cut, len(readable[start:cut].split())
            start = cut


def _cut_stretch(readable: str, start: int, stop: int) -> int:
    """Where a stretch ends: between words, unless one word fills it."""
    limit = min(stop, start + _RUN_CHARACTERS)
    match = _STRETCH.match(readable, start, limit)
    if match is None:
        return limit
    if match.end() < limit or limit == stop or readable[limit - 1].isspace():
        return match.end()
    unfinished = len(match[0].split()[-1])
    return limit - unfinished if unfinished < len(match[0]) else limit
