"""Name files relative to an index, so that it can be moved with its folder."""

import os
from pathlib import Path


class Locations:
    """Converts between paths and keys. A key is a path from `home`, with forward slashes."""

    def __init__(self, home: Path) -> None:
        self._home = os.path.realpath(home)

    def key(self, path: str | os.PathLike[str], below: str | os.PathLike[str] = "") -> bytes:
        """The key of `path`, however it is spelled, or of what was found at `below` inside it."""
        place = self._settle(Path(path)) / below
        try:
            relative = os.path.relpath(place, self._home)
        except ValueError:  # another drive, on Windows
            relative = str(place)
        return b"" if relative == os.curdir else os.fsencode(Path(relative).as_posix().rstrip("/"))

    def path(self, key: bytes) -> Path:
        try:
            name = os.fsdecode(key)
        except UnicodeDecodeError:  # a name from another system that Windows cannot spell
            name = key.decode(errors="replace")
        return Path(os.path.normpath(Path(self._home, name)))

    def source(self, key: bytes) -> str:
        """A path that opens from the current directory: relative if the file is below it."""
        path = self.path(key)
        try:
            return str(path.relative_to(Path.cwd()))
        except (ValueError, FileNotFoundError):  # the current directory may have been removed
            return str(path)

    def _settle(self, path: Path) -> Path:
        """Follow links, but not those below `home`: they move with it, and their targets do not."""
        absolute = path.absolute()
        for parent in reversed(absolute.parents):
            below = absolute.relative_to(parent)
            if os.pardir not in below.parts and os.path.realpath(parent) == self._home:
                return Path(self._home, below)
        if absolute.is_dir():
            return absolute.resolve()
        return Path(os.path.realpath(absolute.parent), absolute.name)


def is_under(key: bytes, folder: bytes) -> bool:
    """Whether `key` is `folder`, or is inside it."""
    inner, outer = _steps(key), _steps(folder)
    if all(step == b".." for step in outer):  # `home`, or a folder above it
        elsewhere = Path(key.decode(errors="replace")).is_absolute()
        return not elsewhere and inner.count(b"..") <= len(outer)
    return inner[: len(outer)] == outer


def _steps(key: bytes) -> list[bytes]:
    return key.split(b"/") if key else []
