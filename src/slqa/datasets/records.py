"""A question from named values: a JSON object or a table's row, under the names that people use."""

import ast
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from slqa.datasets.row import Label, Row
from slqa.errors import InputError

# A name goes to the first role that wants it, so "text" beside "context" is the answer.
_NAMES = {
    "question": "question questions questiontext query q",
    "context": "context contexts contexttext passage passagetext paragraph text content document",
    "answer": "answers answer answertext answerstext answertexts goldanswer a label text",
    "start": "answerstart answersanswerstart answerstarts start startchar startindex offset",
    "end": "answerend end endchar endindex",
    "id": "id qid questionid qasid uid",
    "document": "title documentid docid document article source filename file",
    "impossible": "isimpossible impossible unanswerable",
}
_OFFSET = re.compile(r"\s*(\d{1,12})(?:[.,]0*)?\s*")  # pandas writes 12.0 in a column with gaps
_GROUPED = re.compile(r"\s*(\d{1,3}(?:[,.'\s]\d{3}){1,3})\s*")  # as a spreadsheet shows 1234
_IMPOSSIBLE = (
    dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
    | dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)
    | dict.fromkeys(("", "none", "null", "nan", "na", "n/a"), None)
)
_NUMPY_ARRAY = re.compile(r"\barray\((?=\[)|(?<=\]),\s*dtype=[\w<>'\"]+\)|(?<=\])\)(?=[,}])")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=64)
def roles(names: tuple[str, ...]) -> Mapping[str, str]:
    """Which of `names` holds the question, which the context, and so on."""
    free = {plain_name(name): name for name in reversed(names)}
    found = {}
    for role, synonyms in _NAMES.items():
        if synonym := next((word for word in synonyms.split() if word in free), None):
            found[role] = free.pop(synonym)
    return found


def names_a_question(names: Iterable[str]) -> bool:
    return {"question", "context"} <= roles(tuple(names)).keys()


def refuse_twins(header: Sequence[str], used: Iterable[str]) -> None:
    """Of two columns with one name, either could be the one that is meant."""
    names = list(map(plain_name, header))
    for name in used:
        if names.count(plain_name(name)) > 1:
            raise InputError(f"two columns are called {name.strip()!r}; rename or delete one")


def by_role(record: Mapping[str, Any]) -> dict[str, Any]:
    return {role: record[name] for role, name in roles(tuple(record)).items()}


def read_record(record: Mapping[str, Any]) -> Row:
    values = by_role(record)
    context = text_of(values.get("context"), "context")
    document = values.get("document")
    return Row(
        id=text_of(values.get("id"), "id").strip(),
        question=text_of(values.get("question"), "question"),
        context=context,
        labels=_labels(values, context),
        document=document if isinstance(document, str) else "",
    )


def text_of(value: object, role: str) -> str:
    if value is None or isinstance(value, str | int | float):
        return "" if value is None else str(value)
    raise InputError(f"its {role} is {_kind(value)}; give it as text")


def objects(value: object, name: str) -> list[dict[str, Any]]:
    """`value` as a list of JSON objects. Null is an empty one."""
    items = _listed(value)
    for item in items:
        if not isinstance(item, dict):
            raise InputError(f'"{name}" holds {_kind(item)}; it should be a list of objects')
    return items


def read_labels(answer: object, start: object, end: object, context: str) -> list[Label]:
    """Labels from a text, an object, parallel lists, or a list of any of those."""
    if isinstance(answer, dict):
        named = by_role({"context": None, **answer})
        if answer and not named.keys() & {"answer", "start"}:
            raise InputError('its answer is an object with no "text"; give the answer\'s text')
        return read_labels(named.get("answer"), named.get("start"), named.get("end"), context)
    if isinstance(answer, list):
        columns = zip_longest(answer, _listed(start), _listed(end))
        return [label for column in columns for label in read_labels(*column, context)]
    first, last = _offset(start), _offset(end)
    text = text_of(answer, "answer")
    if not text and first is not None and last is not None:
        text = context[first:last]
    return [Label(text, first)] if text.strip() else []


def _labels(values: Mapping[str, Any], context: str) -> tuple[Label, ...] | None:
    flag = str(values.get("impossible")).strip().casefold()
    if flag not in _IMPOSSIBLE:
        raise InputError(f"its is_impossible is {flag[:20]!r}; write true or false")
    if impossible := _IMPOSSIBLE[flag]:
        return ()
    answer, start, end = (_unpack(values.get(role), context) for role in ("answer", "start", "end"))
    labels = tuple(read_labels(answer, start, end, context))
    withheld = answer is None or impossible is False
    return None if withheld and not labels else labels


def _unpack(value: object, context: str) -> object:
    """A list or object that was written into one cell, as JSON or as Python prints it."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")) or value in context:
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        try:
            literal = ast.literal_eval(_NUMPY_ARRAY.sub("", value.strip()))
            return json.loads(json.dumps(literal))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return value


def _offset(value: object) -> int | None:
    """None for anything but a whole number: the label is then found by its text."""
    text = str(next(iter(_listed(value)), None))
    match = _GROUPED.fullmatch(text) or _OFFSET.fullmatch(text)
    return int(re.sub(r"\D", "", match[1])) if match else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _kind(value: object) -> str:
    if isinstance(value, list):
        return "a list"
    return "an object" if isinstance(value, dict) else "a single value"
