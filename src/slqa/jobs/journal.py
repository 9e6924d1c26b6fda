"""Finished work, kept beside a job's output until the output is whole.

A journal is JSON Lines: a header with the format's version and a key for the job, then a line
`[key, result]` for each task. A task's key is a hash of its input, so an edit costs only what it
touched.
"""

import json
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from slqa.errors import InputError

logger = logging.getLogger(__name__)

VERSION = 1
_OPENING = b'{"format": "slqa journal"'


def journal_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.journal")


class Journal:
    """Results stay on disk, and are known by their offsets. Leaving the block without an error
    deletes the file."""

    def __init__(self, output: Path, job: str) -> None:
        self._path = journal_path(output)
        self._earlier: dict[str, int] = {}
        self._has_results = False
        try:
            self._file = self._path.open("a+b")
        except OSError as error:
            raise InputError(
                f"{output}: cannot write beside it ({error.strerror}); choose another folder"
            ) from error
        try:
            _lock(self._file, output)
            self._recover(_line({"format": "slqa journal", "version": VERSION, "job": job}))
        except BaseException:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with suppress(OSError):  # on a full disk, closing tries the failed write again
            self._file.close()
        if error_type is None or not self._has_results:
            self._path.unlink(missing_ok=True)

    def find(self, key: str) -> int | None:
        """The offset of what an earlier run made of the task `key`."""
        return self._earlier.get(key)

    def add(self, key: str, result: object) -> int:
        offset = self._append(_line([key, result]))
        self._has_results = True
        return offset

    def result(self, offset: int) -> Any:
        self._file.seek(offset)
        return json.loads(self._file.readline())[1]

    def _append(self, line: bytes) -> int:
        offset = self._file.seek(0, 2)
        self._file.write(line)
        self._file.flush()
        return offset

    def _recover(self, header: bytes) -> None:
        """Keep every whole line up to the first that a kill or a power cut tore."""
        self._file.seek(0)
        first = self._file.readline(4096)
        if not _OPENING.startswith(first[: len(_OPENING)].rstrip(b"\0")):
            raise InputError(
                f"{self._path} is not a journal of slqa; move it, or rename the output"
            )
        if first != header:
            if first.endswith(b"\n"):
                logger.warning(
                    "%s is from another model, options or version: starting over", self._path
                )
            self._file.truncate(0)
            self._append(header)
            return
        end = len(header)
        for line in self._file:
            key = _key(line)
            if key is None:
                break
            self._earlier[key] = end
            end += len(line)
        self._file.truncate(end)
        self._has_results = bool(self._earlier)
        if self._earlier:
            logger.warning("resuming from %s", self._path)


def _line(value: object) -> bytes:
    return json.dumps(value).encode("ascii") + b"\n"


def _key(line: bytes) -> str | None:
    try:
        key, _ = json.loads(line)
    except (ValueError, TypeError):
        return None
    return key if isinstance(key, str) and line.endswith(b"\n") else None


def _lock(file: IO[bytes], output: Path) -> None:
    """The system drops this lock when its process ends, however that happens."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise InputError(f"another job is writing {output}; wait, or name another output") from None
    except OSError:
        pass  # some network file systems have no locks
