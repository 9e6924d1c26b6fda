"""The `slqa` command: results on standard output, all else on standard error."""

import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from slqa import __version__
from slqa.cli import (
    asking,
    assistants,
    batch,
    explaining,
    indexing,
    matching,
    models,
    serving,
    training,
)
from slqa.cli.terminal import one_line
from slqa.errors import SlqaError
from slqa.progress import showing_progress

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    asking.ask,
    asking.shell,
    indexing.index,
    batch.extract,
    matching.rank,
    matching.match,
    explaining.explain,
    batch.predict,
    batch.evaluate,
    training.train,
    models.download,
    serving.serve,
    assistants.mcp,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Answer questions by quoting your own documents."""
    if version or context.invoked_subcommand is None:
        print(f"slqa {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for input that cannot be used."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a pipe's encoding may lack a document's letters
    try:
        with _logging_to_stderr(), showing_progress():
            status = app(arguments, prog_name="slqa", standalone_mode=False)
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except typer.TyperException as error:
        problem = f"{error.format_message()} (see --help)"
    except SlqaError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"slqa: {one_line(problem)}", file=sys.stderr)
    return 2


class _Lines(logging.Handler):
    """A line a message. One that only repeats the last, as in a long job, is dropped."""

    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        line = one_line(record.getMessage())
        if line != self._last:
            # Looked up each time, because a progress bar stands in for it while it is drawn.
            print(line, file=sys.stderr, flush=True)
        self._last = line


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("slqa"), _Lines()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
