"""Find a label's text in its context, when its offset is missing or has drifted."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from slqa.datasets.row import Label

Span = tuple[int, int]

_NEAR = 3  # a match inside a longer word is believed only this close to the label's offset
_UNSPACED_SCRIPTS = "\u0e00"  # from Thai on, letters side by side need not be one word
_QUOTES = dict.fromkeys("'‘’", "['‘’]") | dict.fromkeys('"“”', '["“”]')


def is_exact(context: str, label: Label) -> bool:
    return label.start is not None and context.startswith(label.text, label.start)


def locate(context: str, label: Label) -> Span | None:
    """Where the label is: at its offset, at the mention nearest to it, or else at the first."""
    if label.start is not None and is_exact(context, label):
        return label.start, label.start + len(label.text)
    text = label.text.strip()
    start = None if label.start is None else label.start + label.text.index(text)
    return _choose(context, _mentions(context, text), start) or _choose(
        context, _loose_mentions(context, text), start
    )


def _mentions(context: str, text: str) -> Iterator[Span]:
    start = -1
    while (start := context.find(text, start + 1)) >= 0:
        yield start, start + len(text)


def _loose_mentions(context: str, text: str) -> Iterator[Span]:
    """Mentions that differ in case, spacing, quotation marks or how accents are composed."""
    spellings = dict.fromkeys(
        (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
    )
    pattern = "|".join(
        r"\s+".join(
            "".join(_QUOTES.get(letter) or re.escape(letter) for letter in word)
            for word in spelling.split()
        )
        for spelling in spellings
    )
    for match in re.finditer(pattern, context, re.IGNORECASE):
        yield match.span()


def _choose(context: str, mentions: Iterable[Span], start: int | None) -> Span | None:
    if start is None:
        return next((span for span in mentions if _is_whole(context, span)), None)
    ranked = []
    offsets = [0] * len(_lengths(""))
    previous = 0
    for span in mentions:
        step = _lengths(context[previous : span[0]])
        offsets = [offset + length for offset, length in zip(offsets, step, strict=True)]
        previous = span[0]
        distance = min(abs(offset - start) for offset in offsets)
        if _is_whole(context, span):
            ranked.append((distance, span))
        elif distance <= _NEAR:
            ranked.append((distance + _NEAR + 1, span))
    return min(ranked)[1] if ranked else None


def _lengths(text: str) -> list[int]:
    """How long labelling tools take `text` to be: in code points, UTF-16 units or UTF-8 bytes,
    and with its line ends as they are, all LF or all CRLF."""
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    size = len(text.encode("utf-8", "surrogatepass"))
    pairs = text.count("\r\n")
    changes = 0, -pairs, text.count("\n") - pairs
    return [length + change for length in (len(text), units, size) for change in changes]


def _is_whole(context: str, span: Span) -> bool:
    edges = (context[edge - 1 : edge + 1] for edge in span if 0 < edge < len(context))
    return not any(pair.isalnum() and max(pair) < _UNSPACED_SCRIPTS for pair in edges)
