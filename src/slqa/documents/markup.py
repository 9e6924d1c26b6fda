"""Hide inline markup without moving a character, for Markdown and reStructuredText."""

import re
from html import unescape

from slqa.text.words import HIDDEN

_SHIELD = 0xF0000  # a private plane, where ASCII marks wait out the search for markup
_SHIELDED = {code: _SHIELD + code for code in b"\\`*_~[]()<>!&|:{}"}
_UNSHIELDED = {shielded: code for code, shielded in _SHIELDED.items()}


def hide(markup: str) -> str:
    return HIDDEN * len(markup)


def keep_text(match: re.Match[str]) -> str:
    """A replacement for `re.sub` that hides all of a match but its group `text`."""
    start, end = match.span("text")
    return HIDDEN * (start - match.start()) + match["text"] + HIDDEN * (match.end() - end)


def keep_literal(match: re.Match[str]) -> str:
    """Like `keep_text`, and no later pattern takes that text for markup until `unshield`."""
    return keep_text(match).translate(_SHIELDED)


def keep_entity(match: re.Match[str]) -> str:
    """Read `&amp;` as `&`."""
    character = unescape(match[0])
    if len(character) != 1:
        return match[0]
    return character.translate(_SHIELDED).ljust(len(match[0]), HIDDEN)


def unshield(text: str) -> str:
    return text if text.isascii() else text.translate(_UNSHIELDED)


def punctuate_row(row: str) -> str:
    """Read `| a | b | c |`, whose bars are NULs by now, as `a: b; c.`"""
    cells = row.split("\0")
    filled = [place for place, cell in enumerate(cells) if cell.strip(f" \t{HIDDEN}")]
    marks = (
        dict.fromkeys(filled, ";")
        | dict.fromkeys(filled[:1], ":")
        | dict.fromkeys(filled[-1:], ".")
    )
    for place, cell in enumerate(cells[:-1]):
        words = cell.rstrip()
        mark = "" if words.rstrip(HIDDEN).endswith((".", ":")) else marks.get(place, "")
        # Without a space after it, a colon would join two numbers into one word.
        if mark == ":" and words == cell and not cells[place + 1][:1].isspace():
            mark = ";"
        cells[place] = (words + mark).ljust(len(cell) + 1)
    return "".join(cells)
