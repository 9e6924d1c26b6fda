"""Read question-answering data from a file, in whichever format it turns out to be."""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from slqa.datasets.evidence import Evidence
from slqa.datasets.example import Example
from slqa.datasets.ids import UniqueIds
from slqa.datasets.json_rows import is_json, read_json
from slqa.datasets.labels import is_exact, locate
from slqa.datasets.opening import open_text
from slqa.datasets.row import Row
from slqa.datasets.tables import read_table
from slqa.datasets.triviaqa import is_triviaqa, read_questions
from slqa.errors import InputError

logger = logging.getLogger(__name__)


def read_examples(path: str | os.PathLike[str]) -> list[Example]:
    """Every question of a SQuAD, TriviaQA, JSON, JSON Lines, CSV, TSV or Label Studio file."""
    return list(iter_examples(path))


def iter_examples(path: str | os.PathLike[str], *, warn: bool = True) -> Iterator[Example]:
    """`read_examples`, holding one row or article at a time. Warnings come after the last row."""
    if is_triviaqa(Path(path)):
        questions, evidence = read_questions(Path(path)), Evidence(Path(path))
        if warn:
            evidence.check(questions)
        yield from map(evidence.example, questions)
        return
    faults = _Faults()
    with closing(UniqueIds()) as ids:
        for row in _rows(Path(path)):
            if not row.question.strip() and not row.context.strip():  # a row of totals, say
                faults.add("blank", row.id)
                continue
            unique = ids.assign(row.id)
            if row.id and unique != row.id:
                faults.add("repeated", unique)
            yield Example(
                id=unique,
                question=row.question,
                context=row.context,
                answers=None if row.labels is None else tuple(label.text for label in row.labels),
                spans=tuple(_spans(row, unique, faults)),
                document=row.document or _name(row.context),
            )
        if not ids.count:
            raise InputError(f"{path}: it holds no questions; check that it is the right file")
    if warn:
        faults.report(Path(path))


class _Faults:
    """How often each thing went wrong, and the first question it happened to."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, kind: str, question_id: str) -> None:
        self._counts[kind] += 1
        self._first.setdefault(kind, question_id)

    def report(self, path: Path) -> None:
        if self._counts["repaired"] or self._counts["refused"]:
            logger.warning(
                "%s: labels not at their offsets: %d repaired, %d refused as not in the context "
                "(see question %r)",
                path,
                self._counts["repaired"],
                self._counts["refused"],
                self._first.get("refused") or self._first["repaired"],
            )
        if blank := self._counts["blank"]:
            logger.warning("%s: rows with no question and no context, skipped: %d", path, blank)
        if self._counts["repeated"]:
            logger.warning(
                "%s: repeated ids: %d renamed so that each question keeps its answer (as %r)",
                path,
                self._counts["repeated"],
                self._first["repeated"],
            )


def _rows(path: Path) -> Iterator[Row]:
    with open_text(path) as text:
        head = text.read(1 << 16)
        text.seek(0)
        if head.strip():
            yield from read_json(text) if is_json(head) else read_table(text)


def _spans(row: Row, question_id: str, faults: _Faults) -> Iterator[tuple[int, int]]:
    for label in row.labels or ():
        span = locate(row.context, label)
        if span is None:
            faults.add("refused", question_id)
            continue
        if label.start is not None and not is_exact(row.context, label):
            faults.add("repaired", question_id)
        yield span


def _name(context: str) -> str:
    return hashlib.sha256(context.encode("utf-8", "surrogatepass")).hexdigest()[:16]
