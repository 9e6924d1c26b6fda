"""Signs of structure in text that has no markup."""

import re

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+[mK]")  # left in text that was saved from a terminal
BULLET = re.compile(r"[-*+–]\s|[•◦▪■●‣·\uf0a7\uf0b7]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)\s")
LABEL = re.compile(
    r"(?:[A-Z][\w'/-]*+(?: [\w'/#-]++){0,2}:|\d{1,2}\.(?:\d{1,2}\.?)*+(?=\s+[A-Z]))\s"
)

_SENTENCE_END = re.compile(
    r"""(?:(?<!\b[A-Z])(?<!\b[DJMS][rst])(?<!\bMrs)(?<!\bNo)\.|[!?。])["'’”)\]]*\Z"""
)
_HEADING_WORDS = 12
_FIELD = re.compile(r"\w[\w'/-]*+(?: [\w'/#()-]++){0,3}:\s")


def are_fields(line: str, following: str) -> bool:
    """Whether both lines have the form `label: value`, in any letter case."""
    return bool(_FIELD.match(line) and _FIELD.match(following))


def ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line, max(0, len(line) - 4)) is not None


def looks_like_heading(line: str) -> bool:
    """Whether this is one short line that is neither a sentence nor a label with its value."""
    return (
        0 < len(line) <= 10 * _HEADING_WORDS
        and len(line.split()) <= _HEADING_WORDS
        and len(line.splitlines()) == 1
        and not line[0].islower()
        and line[-1] not in ".,;:!。"
        and ": " not in line
        and any(map(str.isalpha, line))
    )
