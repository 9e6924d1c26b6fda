"""`slqa ask` and `slqa shell`."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slqa.cli.options import (
    IndexOption,
    JsonOption,
    MinScoreOption,
    ModelOption,
    ThreadsOption,
    load_reader,
    print_json,
)
from slqa.cli.terminal import one_line, show_answers
from slqa.errors import InputError

if TYPE_CHECKING:
    from slqa.index.answering import Inquiry, Nearby
    from slqa.index.index import Index
    from slqa.reading.answer import Answer
    from slqa.reading.reader import Reader
    from slqa.reading.selection import Selection

_STANDARD_INPUT = Path("-")

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="Files and folders to read. With --index, the part of the index to search.",
    ),
]
TopKOption = Annotated[int, typer.Option(min=1, metavar="N", help="Give up to N answers.")]


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In plain English.")],
    paths: Paths = None,
    context: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Answer from this text, not from files.")
    ] = None,
    index_file: IndexOption = None,
    top_k: TopKOption = 1,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question from files, an index, a text or standard input (-)."""
    if context is not None and (paths or index_file):
        raise InputError("--context is the whole text to read; leave out the paths and --index")
    if context is None and not paths and not index_file:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("there is nothing to read; give paths, --index FILE or --context TEXT")
        paths = [_STANDARD_INPUT]
    reader = load_reader(model, threads)
    if context is not None:
        _report(question, reader.answer(question, context, top_k, min_score), [], as_json)
        return
    selection = reader.selection(top_k, min_score)
    reader.check(question)  # before a large folder is read
    with _open(paths or [], index_file, reader) as (index, within):
        _report_inquiry(question, index.inquire(question, within), selection, as_json)


def shell(
    paths: Paths = None,
    index_file: IndexOption = None,
    top_k: TopKOption = 1,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask one question after another, with the model and documents kept in memory."""
    if not (paths or index_file) or _STANDARD_INPUT in (paths or []):
        raise InputError("give paths or --index FILE; the questions come from standard input")
    reader = load_reader(model, threads)
    selection = reader.selection(top_k, min_score)
    with _open(paths or [], index_file, reader) as (index, within):
        for question in _questions():
            try:
                _report_inquiry(question, index.inquire(question, within), selection, as_json)
            except InputError as error:
                print(f"slqa: {one_line(str(error))}", file=sys.stderr)
            print(end="" if as_json else "\n", flush=True)


@contextlib.contextmanager
def _open(
    paths: list[Path], index_file: Path | None, reader: "Reader"
) -> Iterator[tuple["Index", list[Path]]]:
    """The index to ask, and the paths to keep within."""
    from slqa.documents.formats import LARGEST_FILE
    from slqa.documents.loading import DocumentLoader
    from slqa.index.index import Index

    if index_file and _STANDARD_INPUT in paths:
        raise InputError("standard input cannot be searched with --index; leave one of them out")
    with Index.open(index_file, reader, create=False) as index:
        if index_file is None:
            report = index.add([path for path in paths if path != _STANDARD_INPUT])
            if _STANDARD_INPUT in paths:
                data = sys.stdin.buffer.read(LARGEST_FILE + 1)  # enough to be refused
                with DocumentLoader() as loader:
                    document = loader.load_bytes(data, "standard input")
                index.add_document("-", document)
            elif not report.added:
                raise InputError(f"no readable document is in {', '.join(map(str, paths))}")
        yield index, paths if index_file else []


def _questions() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (gives `input` history and editing, where it exists)
        print("Ask a question. Type exit to leave.", file=sys.stderr)
    with contextlib.suppress(EOFError):
        while (line := input("? " if interactive else "").strip()) not in ("exit", "quit"):
            if line:
                yield line


def _report_inquiry(
    question: str, inquiry: "Inquiry", selection: "Selection", as_json: bool
) -> None:
    answers = inquiry.answers(selection, as_read=not as_json)
    nearest = [] if answers else inquiry.nearest(as_read=not as_json)
    _report(question, answers, nearest, as_json)


def _report(question: str, answers: list["Answer"], nearest: list["Nearby"], as_json: bool) -> None:
    if as_json:
        result = {"question": question, "answers": [asdict(answer) for answer in answers]}
        print_json(result | ({"nearest": [asdict(p) for p in nearest]} if nearest else {}))
    else:
        show_answers(answers, nearest)
