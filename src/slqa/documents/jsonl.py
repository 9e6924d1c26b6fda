"""Read JSON Lines. Line n of the extracted text holds the text of the record on line n."""

import json
import re
from collections.abc import Iterator

from slqa.documents.document import LONGEST_HEADING, Block, Document
from slqa.documents.errors import UnreadableError
from slqa.documents.extraction import tidy
from slqa.text.encodings import decode

_TITLES = ("title", "heading", "headline", "subject")
_BODIES = frozenset(
    """abstract article body content contents context description document message page_content
    paragraph paragraphs passage sentences summary text
    """.split()  # noqa: SIM905
)
_LINE_END = re.compile(r"\r\n|\r|\n")
_PARAGRAPH_END = re.compile(r"\u2029|\n\s*\n")
_IDENTIFIER = re.compile(r"(?:^|_)(?i:id|uuid|hash|embedding|vector)s?$|[a-z]Id$")


def read(data: bytes, name: str) -> Document:
    lines: list[str] = []
    blocks: list[Block] = []
    damaged: list[int] = []
    start, has_objects = 0, False
    for number, line in enumerate(_LINE_END.split(decode(data).rstrip("\x00\x1a")), 1):
        title, paragraphs = "", list[str]()
        # Joined files have a byte-order mark in mid-file, and an array has commas and brackets.
        line = line.strip().lstrip("\ufeff").removesuffix(",")
        try:
            if line not in ("", "[", "]"):
                record = _DECODER.decode(line)
                title, paragraphs = _read_record(record)
                has_objects |= isinstance(record, dict)
        except (ValueError, RecursionError):
            damaged.append(number)
        parts = [title, *paragraphs] if title else paragraphs
        at = start
        for place, part in enumerate(parts):
            is_heading = bool(title) and not place
            headings = (title[:LONGEST_HEADING],) if title and place else ()
            blocks.append(Block(at, at + len(part), headings, is_heading, opens_record=not place))
            at += len(part) + 1
        lines.append("\u2029".join(parts))
        start += len(lines[-1]) + 1
    if damaged and not has_objects:  # a line of indented JSON may be a value by chance
        raise UnreadableError(
            name, f"damaged: line {damaged[0]} is not JSON; put one record a line"
        )
    text = "\n".join(lines)
    warning = "lines that are not JSON were not read ({}, the first is line {})"
    return Document(
        text=text,
        readable=text.replace("\n", "\u2029"),
        blocks=tuple(blocks),
        has_lines=True,
        warnings=(warning.format(len(damaged), damaged[0]),) if damaged else (),
    )


class _Number(str):
    __slots__ = ()


# Numbers are quoted as they were written: 1.50, not 1.5. Python writes NaN for a missing value.
_DECODER = json.JSONDecoder(
    parse_float=_Number, parse_int=_Number, parse_constant=lambda _: None, strict=False
)


def _read_record(record: object) -> tuple[str, list[str]]:
    title = ""
    if isinstance(record, dict):
        keys = {key.lower(): key for key, value in record.items() if isinstance(value, str)}
        if key := next((keys[name] for name in _TITLES if name in keys), None):
            title = tidy(record.pop(key))
    return title, [text for field in _read_fields(record, "") if (text := tidy(field))]


def _read_fields(value: object, key: str) -> Iterator[str]:
    """Body text as it is, and any other field as `key: value`."""
    if isinstance(value, dict):
        for name, field in value.items():
            if not _IDENTIFIER.search(name):
                yield from _read_fields(field, name)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, _Number):
                yield from _read_fields(item, key)
    elif value is not None and (text := value if isinstance(value, str) else json.dumps(value)):
        label = f"{key.replace('_', ' ')}: " if key and key.lower() not in _BODIES else ""
        yield from _PARAGRAPH_END.split(label + text)
