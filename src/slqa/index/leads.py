"""The line that a passage is read under, so that "it weighs 40 grams" is known to be the X200's."""

import re
from collections.abc import Sequence

_LONGEST_LABEL = 100  # characters
_INNERMOST_HEADINGS = 2
_WORD = re.compile(r"[^\W_]+")
_NAMING = re.compile(r"[^\W\d_]{3}|[^\W\d_]-?\d{1,4}(?!\d)")  # a word, or a code such as X200


def lead_of(name: str, title: str, headings: Sequence[str], text: str) -> str:
    """The file's name, the title and the headings, less what would only repeat. May be empty."""
    stem = name.rpartition("/")[2].replace("_", " ")
    labels = [stem if _NAMING.search(stem) else "", title, *headings[-_INNERMOST_HEADINGS:]]
    labels = [" ".join(label[:_LONGEST_LABEL].split()) for label in labels]
    # A passage that starts a section opens with its own headings.
    opening = text[: 3 * _LONGEST_LABEL].splitlines()[:-1]
    said = [_words(line) for line in opening if len(line) <= 2 * _LONGEST_LABEL]
    kept: list[str] = []
    for label in reversed(labels):
        if (words := _words(label)) and not any(words <= other for other in said):
            kept.insert(0, label)
            said.append(words)
    return ": ".join(kept) + "\n\n" if kept else ""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
