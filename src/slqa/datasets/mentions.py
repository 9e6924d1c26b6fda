"""Distant supervision: take every mention of an answer's aliases as a label."""

import re
from collections.abc import Iterable, Iterator

_TOKEN = re.compile(r"[^\W_]+")
_ARTICLES = ("a", "an", "the")


def find_mentions(text: str, aliases: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Offsets of whole words that spell an alias, apart from case, punctuation and articles."""
    wanted = {_forms(_tokens(alias)) for alias in aliases} - {()}
    lengths = sorted({len(alias) for alias in wanted})
    tokens = _tokens(text) if wanted else []
    forms = _forms(tokens)
    for first, token in enumerate(tokens):
        for length in lengths:
            if first + length <= len(forms) and forms[first : first + length] in wanted:
                yield token.start(), tokens[first + length - 1].end()


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if token[0].lower() not in _ARTICLES]


def _forms(tokens: list[re.Match[str]]) -> tuple[str, ...]:
    return tuple(token[0].lower() for token in tokens)
