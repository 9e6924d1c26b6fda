"""Everything about a sentence that needs no network: shared by training and matching."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slqa.errors import InputError
from slqa.runtime.matcher_description import SPELLING_BYTES
from slqa.text.words import Words, split_words

MOST_WORDS = 1000
MOST_QUERY_WORDS = 256
_MOST_CHARACTERS = 100_000  # refused unread
_NOTHING = "."  # a network needs a word to read

# Quora and TREC-QA come split into Treebank's tokens, which no language model has been shown.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"``": '"', "''": '"'}
_ESCAPE = re.compile("|".join(_ESCAPES))
_STRAY_SPACE = re.compile(r" (?=(?:n't|'(?:s|re|ve|ll|d|m))\b|[,.;:?!%)](?:\s|\Z))|(?<=[($]) ")


def sentence_words(text: str) -> Words:
    """The words that a matcher reads: at least one. Their offsets are not those of `text`."""
    text = _as_prose(text)
    shouted = text.isupper() and text.count(" ") > 1
    return split_words(text.lower() if shouted else text) or split_words(_NOTHING)


def opening(text: str, most_words: int) -> str:
    """`text`, or else as much of it as makes `most_words` of the words that a matcher reads."""
    if len(text) <= most_words:
        return text
    text = text[:_MOST_CHARACTERS]
    words = split_words(prose := _as_prose(text))
    return text if len(words) <= most_words else prose[: words.ends[most_words - 1]]


def is_blank(text: str) -> bool:
    return not (text.isascii() and text[:1].isalnum()) and not split_words(text)


def check_text(text: object, name: str, most_words: int = MOST_WORDS) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be text, not {type(text).__name__}")
    if len(text) > _MOST_CHARACTERS or (
        len(text) > most_words and len(sentence_words(text)) > most_words
    ):
        raise InputError(
            f"{name} is longer than the limit of {most_words:,} words and punctuation marks; "
            "split it into sentences or paragraphs"
        )


def spell(forms: Sequence[str]) -> NDArray[np.uint8]:
    """Each word's first bytes, padded with zeros: (words, `SPELLING_BYTES`)."""
    padded = np.array([form.encode() or b"?" for form in forms], f"S{SPELLING_BYTES}")
    return padded.view(np.uint8).reshape(len(forms), SPELLING_BYTES)


def _as_prose(text: str) -> str:
    return _STRAY_SPACE.sub("", _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], text))
