"""Find the documents among files and folders as they really are."""

import errno
import logging
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from slqa.documents.formats import SUFFIXES, UNSUPPORTED
from slqa.errors import InputError

logger = logging.getLogger(__name__)

#: This many files of other types get a warning each. The rest share one.
NAMED_SKIPS = 10

_NOISE = frozenset(
    """$recycle.bin __macosx __pycache__ bower_components desktop.ini lost+found node_modules
    site-packages thumbs.db
    """.split()  # noqa: SIM905
)
_INDEX_ENDINGS = (".slqa", "-wal", "-shm", "-journal")
_SQLITE = b"SQLite format 3\0"

OnError = Callable[[Path, str], object]


def find_files(paths: Iterable[str | os.PathLike[str]], on_error: OnError) -> Iterator[Path]:
    """Yield each named file and the documents under each named folder, sorted, none twice.

    `on_error(path, reason)` is told of a folder that cannot be listed, or a link that leads
    nowhere: what was under it may well still exist. A named path that is missing is an
    `InputError`, raised by this call, before anything is yielded.
    """
    named = sorted({Path(path) for path in paths})
    for path in named:
        try:
            path.stat()
        except PermissionError:
            continue  # reported when it is read, like any other file without permission
        except (OSError, ValueError):
            raise InputError(f"{path}: no such file or folder") from None
    return _find(named, on_error)


def _find(named: list[Path], on_error: OnError) -> Iterator[Path]:
    wanted = {os.path.realpath(path) for path in named}
    seen: set[str] = set()
    skipped: Counter[str] = Counter()
    pending = [(path, os.path.isdir(path)) for path in reversed(named)]  # noqa: PTH112
    while pending:
        path, is_folder = pending.pop()
        real = os.path.realpath(path)
        suffix = path.suffix.lower()
        if real in seen:
            continue
        if is_folder:
            seen.add(real)
            pending += reversed(_list(path, on_error))
        elif real in wanted or not suffix or suffix in SUFFIXES or suffix in UNSUPPORTED:
            if real in wanted or suffix or not _is_database(path):
                seen.add(real)
                yield path
        elif not _is_database(path):
            skipped[suffix] += 1
            if skipped.total() <= NAMED_SKIPS:
                logger.warning("skipped %s: unsupported type (%s)", path, suffix)
    if skipped.total() > NAMED_SKIPS:
        commonest = ", ".join(f"{count} {suffix}" for suffix, count in skipped.most_common(5))
        logger.warning("skipped %d files of unsupported types (%s)", skipped.total(), commonest)


def _list(folder: Path, on_error: OnError) -> list[tuple[Path, bool]]:
    """The files and folders worth a look, and whether each is a folder."""
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        on_error(folder, _explain(error))
        return []
    found = []
    for path in children:
        name = path.name.lower()
        if name.startswith((".", "~$")) or name.endswith("~") or name in _NOISE:
            continue
        try:
            status = path.stat()
        except OSError as error:
            if error.errno != errno.ELOOP:
                on_error(path, _explain(error))
            continue
        if getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            continue
        if stat.S_ISDIR(status.st_mode):
            if not _leads_back(path):
                found.append((path, True))
        elif stat.S_ISREG(status.st_mode) and not (path.suffix and name.endswith(_INDEX_ENDINGS)):
            found.append((path, False))
    return found


def _leads_back(path: Path) -> bool:
    """Whether this is a link to a folder above it, which would bring in all that is up there."""
    return path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())


def _is_database(path: Path) -> bool:
    """Whether this could be an index, which may have any name."""
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False


def _explain(error: OSError) -> str:
    if isinstance(error, PermissionError):
        return "no permission to read it"
    if isinstance(error, FileNotFoundError):
        return "missing: it was removed, or is a link that leads nowhere"
    return f"cannot be listed ({error.strerror})"
