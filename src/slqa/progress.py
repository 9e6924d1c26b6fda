"""Progress bars on standard error. The library shows none; the command line turns them on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw a bar for each `track` in this block, if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bars = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    token = _bars.set(bars if console.is_terminal else None)
    try:
        yield
    finally:
        _bars.reset(token)
        if console.is_terminal:
            bars.stop()


def track(items: Iterable[T], label: str, total: int | None = None, done: int = 0) -> Iterator[T]:
    """Yield `items`, counting from `done` up to `total`."""
    bars = _bars.get()
    if bars is None:
        yield from items
        return
    task = bars.add_task(label, total=total, completed=done)
    bars.start()
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()
