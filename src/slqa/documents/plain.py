"""Read plain text, whether it is hard-wrapped or has a paragraph on each line."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from statistics import median_high

from slqa.documents.document import Document
from slqa.documents.overlay import Overlay, find_lines
from slqa.documents.typography import BULLET, LABEL, are_fields, ends_sentence, looks_like_heading
from slqa.text.encodings import decode

_WIDEST_WRAP = 200  # nobody wraps lines wider than this
_RULE = re.compile(r"([-=_*~#+])(?: ?\1){2,}+")
_COLUMNS = re.compile(r"\w(?:\t| {4})[ \t]*+\S")

Span = tuple[int, int]


def read(data: bytes, name: str) -> Document:
    text = decode(data)
    overlay = Overlay(text)
    blocks = chain(_find_blocks(text), [(len(text), len(text), False)])
    after_heading = False
    for (start, end, underlined), (next_start, next_end, _) in pairwise(blocks):
        words = text[start:end]
        level = None
        # Without markup, a heading is a short line over something much longer. The first line is
        # the title, and stands over the other headings.
        first = not overlay.outline.blocks
        leads = next_end - next_start > (0 if first else max(2 * len(words), 60))
        if looks_like_heading(words) and (underlined or (leads and not BULLET.match(words))):
            level = 1 if first else 3 if after_heading and not underlined else 2
        after_heading = level == 2
        overlay.add(start, words, level)
    turns = [match.end() for match in re.finditer("\f", text)]
    return overlay.finish(page_starts=(0, *turns) if turns else ())


def _find_blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """The span of each block, and whether a rule is drawn under it."""
    spans = find_lines(text)
    width = _find_width(text, spans)
    block_start = block_end = previous_length = 0
    previous = ""
    alone = False  # the block has one line so far
    for start, end in spans:
        raw = text[start:end].rstrip()
        line = raw.lstrip()
        is_rule = _RULE.fullmatch(line) is not None
        if is_rule:
            line = ""
        if previous and (not line or _parts(previous, previous_length, line, width, alone)):
            yield block_start, block_end, is_rule
            previous = ""
        alone = not previous
        if alone:
            block_start = start + len(raw) - len(line)
        block_end, previous, previous_length = start + len(raw), line, len(raw)
    if previous:
        yield block_start, block_end, False


def _find_width(text: str, spans: list[Span]) -> int | None:
    """The usual length of the lines that stop in mid-sentence, if the text is wrapped at all."""
    lengths = [
        end - start
        for (start, end), (after, stop) in pairwise(spans)
        if 0 < end - start <= _WIDEST_WRAP
        and text[after : min(stop, after + 20)].lstrip()[:1].islower()
        and text[start:end].strip()
    ]
    return median_high(lengths) if lengths else None


def _parts(line: str, length: int, following: str, width: int | None, alone: bool) -> bool:
    """Whether a block ends between two lines. In doubt it does not, so an answer may cross."""
    first_word = following[:40].split()[0]
    full = (
        width is not None and 0.9 * width <= length + 1 + len(first_word) and length < 1.5 * width
    )
    closed = ends_sentence(line) or line.endswith(":")
    if BULLET.match(following) or LABEL.match(following):
        return closed or not full or bool(BULLET.match(line) or LABEL.match(line))
    if are_fields(line, following):
        return True
    if length > _WIDEST_WRAP or (_COLUMNS.search(line) and _COLUMNS.search(following)):
        return True
    if full or following[0].islower():
        return False
    if alone and LABEL.match(line):
        return True
    return closed or (alone and looks_like_heading(line) and len(following) > 2 * len(line) + 20)
