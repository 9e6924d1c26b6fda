"""Run a job's tasks, here or on a cluster, so that a kill loses only those under way."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from slqa.errors import InputError
from slqa.jobs.journal import Journal

Task = TypeVar("Task")


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy an input."""
    if not output.parent.is_dir():
        raise InputError(f"{output}: the folder {output.parent} does not exist; make it first")
    if not output.exists():
        return
    if not output.is_file() or output.absolute().parent.as_posix() in ("/dev", "/dev/fd"):
        raise InputError(f"{output} is a folder or a device; name a file for the output")
    if any(path.exists() and path.samefile(output) for path in inputs):
        raise InputError(f"{output} is one of the inputs; name another file for the output")


@contextmanager
def finished(
    tasks: Iterable[tuple[str, Task]],
    work: Callable[[Task], object],
    *,
    output: Path,
    job: str,
    scheduler: str | None,
) -> Iterator[Iterator[Any]]:
    """Do `work` on each (key, task), then yield the results in order, for the block to write.

    `job` and a task's key together determine its result, which must survive JSON. If anything
    fails, the block too, the next run with the same `output` and `job` does only what is left.
    """
    offsets = array("q")  # of each task's result in the journal
    with Journal(output, job) as journal:

        def remaining() -> Iterator[tuple[tuple[int, str], Task]]:
            for number, (key, task) in enumerate(tasks):
                offset = journal.find(key)
                offsets.append(offset or 0)
                if offset is None:
                    yield (number, key), task

        with ExitStack() as stack:
            if scheduler is None:
                results = ((label, work(task)) for label, task in remaining())
            else:
                from slqa.jobs.cluster import connect, spread

                results = spread(stack.enter_context(connect(scheduler)), work, remaining())
            for (number, key), result in results:
                offsets[number] = journal.add(key, result)
        yield map(journal.result, offsets)
