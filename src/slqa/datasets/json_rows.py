"""JSON and JSON Lines. What each record holds decides how it is read, not the file's name."""

import re
from collections.abc import Iterator
from typing import IO, Any

from slqa.datasets.json_stream import JsonStream
from slqa.datasets.label_studio import is_task, read_task
from slqa.datasets.records import names_a_question, read_record
from slqa.datasets.row import Row
from slqa.datasets.squad import is_article, read_article
from slqa.errors import InputError

_WRAPPERS = ("data", "rows", "examples")

_JSON = re.compile(r"[\s\ufeff]*(?:\{|\[\s*[\[\]{\"])")  # not a title such as "[Draft]"


def is_json(head: str) -> bool:
    return _JSON.match(head) is not None


def read_json(text: IO[str]) -> Iterator[Row]:
    """A record that lacks a value is one bad row. If all do, it is the wrong kind of file."""
    first: list[str] = []
    usable = False
    for number, record in enumerate(json_records(JsonStream(text)), 1):
        try:
            for row in _rows(record, number):
                usable = usable or bool(row.question and row.context)
                yield row
        except InputError as error:
            raise InputError(f"record {number}: {error}") from None
        first = first or list(record["data"] if is_task(record) else record)
    if first and not usable and not names_a_question(first):
        names = ", ".join(repr(name[:30]) for name in first[:6])
        raise InputError(f'no record has both a "context" and a "question"; the first has {names}')


def json_records(stream: JsonStream) -> Iterator[Any]:
    """Each top-level object, and each item of a top-level array or of `{"data": [...]}`."""
    while opening := stream.peek():
        if opening == "[":
            yield from stream.items()
        elif opening == "{":
            yield from _object(stream)
        else:
            yield stream.value()


def _object(stream: JsonStream) -> Iterator[Any]:
    record: dict[str, Any] = {}
    wrapper = False
    for key in stream.keys():  # noqa: SIM118 (not a dictionary)
        if key in _WRAPPERS and stream.peek() == "[" and not names_a_question(record):
            wrapper = True
            yield from stream.items()
        else:
            record[key] = stream.value()
    if not wrapper:
        yield record


def _rows(record: object, number: int) -> Iterator[Row]:
    if not isinstance(record, dict):
        raise InputError('it is not an object; give each as {"context": ..., "question": ...}')
    if is_article(record):
        yield from read_article(record, number)
        return
    yield read_task(record) if is_task(record) else read_record(record)
