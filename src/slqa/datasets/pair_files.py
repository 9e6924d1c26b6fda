"""Read pairs of texts from a file, in whichever format it turns out to be."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeAlias

from slqa.datasets.files import iter_examples
from slqa.datasets.json_rows import is_json, json_records
from slqa.datasets.json_stream import JsonStream
from slqa.datasets.label_studio import is_task
from slqa.datasets.opening import open_text
from slqa.datasets.pair import Pair
from slqa.datasets.pair_labels import is_grade
from slqa.datasets.pair_records import (
    first_column,
    names_a_pair,
    only_labels,
    read_pair,
    used_columns,
)
from slqa.datasets.records import names_a_question, refuse_twins
from slqa.datasets.squad import is_article
from slqa.datasets.tables import open_table
from slqa.datasets.triviaqa import is_triviaqa
from slqa.errors import InputError

logger = logging.getLogger(__name__)

_Records: TypeAlias = Iterator[tuple[str, Any]]  # each with its place in the file

_HEAD = 1 << 16
_ROWS_TO_TELL_BY = 100
_QUORA_COLUMNS = ("label", "question1", "question2", "id")
_QUORA_ROW = re.compile(r"[\s\ufeff]*[01](?:\t[^\t\r\n]*){3}(?:[\r\n]|\Z)")
_NO_PAIRS = (
    "it holds no pairs; name the columns or keys sentence1, sentence2 and label, "
    "or question, candidate and label"
)


def read_pairs(path: str | os.PathLike[str]) -> list[Pair]:
    """Every pair of a CSV, TSV, JSON or JSON Lines file, in order.

    A file of questions about contexts, such as SQuAD, gives each question's candidate sentences.
    """
    path = Path(path)
    with open_text(path) as text:
        names, records = _records(text)
        pairs = list(_pairs(records)) if names_a_pair(names) else None
        if pairs is None and not names_a_question(names):
            raise InputError(_NO_PAIRS)
    if pairs is None:
        from slqa.datasets.sentence_pairs import sentence_pairs  # NumPy is slow to import

        pairs = list(sentence_pairs(iter_examples(path)))
    kept = [pair for pair in pairs if pair.first.strip() or pair.second.strip()]
    if not kept:
        raise InputError(f"{path}: {_NO_PAIRS}")
    if len(kept) < len(pairs):
        logger.warning("%s: rows with neither text, skipped: %d", path, len(pairs) - len(kept))
    if halves := sum(not (pair.first.strip() and pair.second.strip()) for pair in kept):
        logger.warning("%s: rows with one text empty, as under a merged cell: %d", path, halves)
    return list(_completed(kept))


def holds_pairs(path: Path) -> bool:
    """Whether a file is for a matcher alone. One that a reader could use is not."""
    if is_triviaqa(path):  # which is one record, and a large one
        return False
    with open_text(path) as text:
        names, records = _records(text)
        if not (names_a_pair(names) and names_a_question(names)):
            return names_a_pair(names)
        if not only_labels(names):
            return False
        # Under `question, passage, label`, the last column may hold answers or relevance.
        labels = {pair.label for pair in _pairs(islice(records, _ROWS_TO_TELL_BY))}
    return labels != {None} and all(is_grade(label) for label in labels if label)


def name_of_first_text(path: Path) -> str:
    """What a file of pairs calls it, such as `premise` or `query`."""
    with open_text(path) as text:
        return first_column(_records(text)[0])


def _records(text: IO[str]) -> tuple[list[str], _Records]:
    """The names in the first record, and all the records, which are read only when asked for."""
    head = text.read(_HEAD)
    text.seek(0)
    if _QUORA_ROW.match(head):
        return list(_QUORA_COLUMNS), _quora_rows(text)
    if is_json(head):
        values = json_records(JsonStream(text))
        first = next(values, None)
        if not isinstance(first, dict):
            return [], iter(())
        names = ["question", "context", "answer"] if is_article(first) or is_task(first) else first
        numbered = enumerate(chain([first], values), 1)
        return list(names), ((f"record {number}", value) for number, value in numbered)
    header, rows = open_table(text, lambda cells: names_a_pair(cells) or names_a_question(cells))
    if names_a_pair(header):
        refuse_twins(header, used_columns(header))
    return header, ((f"line {line}", record) for line, record in rows)


def _quora_rows(text: IO[str]) -> _Records:
    """BiMPM's split of Quora has no header and no quoting."""
    for number, line in enumerate(text, 1):
        if not line.strip(" \t\r\n\xa0\x00\x1a"):
            continue
        cells = line.removeprefix("\ufeff").rstrip("\r\n").split("\t")
        expected = "a file with no header row has a label of 0 or 1, two texts and an id"
        if len(cells) != len(_QUORA_COLUMNS):
            raise InputError(f"line {number} has {len(cells)} cells; {expected}")
        if cells[0].strip() not in ("0", "1"):
            raise InputError(f"line {number} begins with {cells[0][:20]!r}; {expected}")
        yield f"line {number}", dict(zip(_QUORA_COLUMNS, cells, strict=True))


def _pairs(records: _Records) -> Iterator[Pair]:
    for place, record in records:
        try:
            if not isinstance(record, dict):
                raise InputError('it is not an object; give each as {"sentence1": ..., ...}')
            yield read_pair(record)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def _completed(pairs: list[Pair]) -> Iterator[Pair]:
    """Give each pair the group and the id that its file left out."""
    # Hugging Face's SNLI numbers its three labels, and writes -1 for none.
    no_label = "-1" if {pair.label for pair in pairs} == {"-1", "0", "1", "2"} else None
    groups: dict[str | int, str] = {}
    taken: set[tuple[str, str]] = set()
    for number, pair in enumerate(pairs, 1):
        query = pair.first.strip() or number
        group = pair.group or groups.setdefault(query, f"query-{len(groups) + 1}")
        unique = pair.id or f"row-{number}"
        while (group, unique) in taken:
            unique += f"#row-{number}"
        taken.add((group, unique))
        label = None if pair.label == no_label else pair.label
        yield replace(pair, group=group, id=unique, label=label)
