"""A run of words to show, and their text made safe for a page."""

import html
from dataclasses import dataclass

import regex

from slqa.text.words import LONGEST_FORM

# A lone surrogate cannot be saved, and a change of direction would reorder the page's own words.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    words: list[str]
    spaced: list[bool]  # a space comes before the word
    marked: range = range(0)  # the answer's words

    @property
    def text(self) -> str:
        return "".join(" " * gap + word for gap, word in zip(self.spaced, self.words, strict=True))


def escape(text: str, most: int = LONGEST_FORM) -> str:
    """Every text of a user's goes through this on its way into a page."""
    clipped = text if len(text) <= most else f"{text[:most]}…"
    return html.escape(_UNPRINTABLE.sub(" ", clipped))
