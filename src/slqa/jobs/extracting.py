"""Ask the same named questions of every file, and write a row for each."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slqa.documents.errors import UnreadableError
from slqa.documents.folders import find_files
from slqa.documents.formats import SUFFIXES, UNSUPPORTED, read_file
from slqa.documents.loading import DocumentLoader
from slqa.errors import InputError
from slqa.index.index import Index
from slqa.jobs.fields import Field, read_fields
from slqa.jobs.running import check_output, finished
from slqa.jobs.spreadsheet import write_sheet
from slqa.progress import track
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.runtime.cache import digest
from slqa.text.words import HIDDEN

logger = logging.getLogger(__name__)

_FILE_COLUMNS = "file", "status", "note"
_FIELD_COLUMNS = "", "_score", "_place", "_sentence"
_UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class _File:
    """A file's content, so that a worker needs no access to the file."""

    name: str
    data: bytes = b""
    problem: str = ""  # why there is no content


class _Extractor:
    def __init__(self, reader: Reader, fields: Sequence[Field]) -> None:
        self._reader = reader
        self._fields = fields
        self.loader = DocumentLoader()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Extractor, (self._reader, self._fields)

    def __call__(self, file: _File) -> list[str]:
        """The cells of a row, from its status on."""
        try:
            if file.problem:
                raise UnreadableError(file.name, file.problem)
            document = self.loader.load_bytes(file.data, file.name)
        except UnreadableError as error:
            return [_UNREADABLE, error.reason, *_cells([]) * len(self._fields)]
        with Index.open(None, self._reader) as index:
            index.add_document(file.name, document)
            found = [self._ask(index, field) for field in self._fields]
        status = "answered" if all(found) else "partly answered" if any(found) else "no answer"
        return [status, "; ".join(document.warnings), *(c for each in found for c in _cells(each))]

    def _ask(self, index: Index, field: Field) -> list[Answer]:
        selection = self._reader.selection(1, field.min_score)
        return index.inquire(field.question).answers(selection, as_read=True)


def extract_files(
    fields_file: Path,
    paths: Sequence[Path],
    output: Path,
    reader: Reader,
    *,
    min_score: float | None = None,
    scheduler: str | None = None,
) -> None:
    """Write a CSV row for each document, going on from where a run was stopped.

    `min_score` is for the fields that do not set their own.
    """
    default = reader.selection(1, min_score).min_score
    fields = [_checked(field, default, reader, fields_file) for field in read_fields(fields_file)]
    header = _header(fields, fields_file)
    if output.suffix.lower() in SUFFIXES.keys() | UNSUPPORTED:
        raise InputError(
            f"{output} is named like a document, but the output is CSV; end it in .csv"
        )
    problems: dict[Path, str] = {}
    files = sorted({*find_files(paths, problems.__setitem__), *problems})
    if not files:
        raise InputError(f"no documents were found in {paths[0]}; name files or a folder of them")
    check_output(output, [fields_file, *(file for file in files if file not in problems)])

    contents = (_read(file, problems.get(file)) for file in track(files, "Reading", len(files)))
    tasks = ((digest(file.name, file.data, file.problem), file) for file in contents)
    job = digest("extract", reader.key, repr(fields))
    extractor = _Extractor(reader, fields)
    with (
        extractor.loader,
        finished(tasks, extractor, output=output, job=job, scheduler=scheduler) as results,
    ):
        write_sheet(output, _rows(header, files, results))


def _checked(field: Field, min_score: float, reader: Reader, fields_file: Path) -> Field:
    try:
        reader.answer(field.question, "")
    except InputError as error:
        raise InputError(f"{fields_file}: field {field.name!r}: {error}") from error
    return replace(field, min_score=min_score) if field.min_score is None else field


def _header(fields: Sequence[Field], fields_file: Path) -> list[str]:
    header = [*_FILE_COLUMNS, *(field.name + end for field in fields for end in _FIELD_COLUMNS)]
    name, count = Counter(header).most_common(1)[0]
    if count > 1:
        raise InputError(f"{fields_file}: two columns would be called {name!r}; rename that field")
    return header


def _read(path: Path, problem: str | None) -> _File:
    name = path.name.encode("utf-8", "replace").decode()
    try:
        return _File(name, problem=problem) if problem else _File(name, read_file(path))
    except UnreadableError as error:
        return _File(name, problem=error.reason)


def _cells(answers: Sequence[Answer]) -> list[str]:
    if not answers:
        return [""] * len(_FIELD_COLUMNS)
    best = answers[0]
    if best.page is not None:
        place = f"page {best.page}"
    else:
        place = f"offset {best.start}" if best.line is None else f"line {best.line}"
    return [_as_read(best.answer), f"{best.score:.3f}", place, _as_read(best.sentence)]


def _as_read(quotation: str) -> str:
    """A cell has no offsets to keep, so what stands in for markup can go."""
    return " ".join(quotation.replace(HIDDEN, "").split())


def _rows(
    header: list[str], files: Sequence[Path], results: Iterable[list[str]]
) -> Iterator[list[str]]:
    yield header
    unreadable, first = 0, ""
    for file, cells in zip(files, results, strict=True):
        if cells[0] == _UNREADABLE:
            unreadable, first = unreadable + 1, first or f"{file}: {cells[1]}"
        yield [str(file), *cells]
    if unreadable:
        logger.warning(
            "unreadable files: %d of %d, each with its reason in the note column (%s)",
            unreadable,
            len(files),
            first,
        )
