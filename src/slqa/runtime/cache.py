"""A folder of things that can be rebuilt, held under a size cap."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from slqa.errors import ModelError

GIGABYTE = 10**9
_RECENT_SECONDS = 3600

T = TypeVar("T")


def cache_root() -> Path:
    return Path(os.environ.get("SLQA_CACHE") or user_cache_path("slqa", appauthor=False))


def digest(*parts: bytes | str) -> str:
    """A short name for whatever `parts` determine."""
    hashed = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        hashed.update(len(data).to_bytes(8, "little") + data)
    return hashed.hexdigest()[:32]


class Cache:
    """Entries are folders that appear whole or not at all, so processes can share a cache."""

    def __init__(self, name: str, cap: int, private: bool = False) -> None:
        self._folder = cache_root() / name
        self._cap = cap
        self._mode = 0o700 if private else 0o777

    def load(self, key: str, build: Callable[[Path], None], read: Callable[[Path], T]) -> T:
        """Call `read` on the entry for `key`. An entry that cannot be read is built again."""
        entry = self._entry(key, build)
        try:
            return read(entry)
        except Exception:  # ONNX Runtime and `tokenizers` raise nothing narrower
            shutil.rmtree(entry, ignore_errors=True)
            return read(self._entry(key, build))

    def _entry(self, key: str, build: Callable[[Path], None]) -> Path:
        """Return the folder for `key`. If there is none, `build` fills an empty one first."""
        entry = self._folder / key
        if entry.is_dir():
            with contextlib.suppress(OSError):  # a read-only cache still serves
                os.utime(entry)
            return entry
        try:
            self._folder.mkdir(self._mode, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder, prefix="building-") as scratch:
                draft = Path(scratch, key)
                draft.mkdir()
                build(draft)
                draft.rename(entry)
        except OSError as error:
            if not entry.is_dir():  # otherwise another process built it first
                raise ModelError(
                    f"cannot write to the cache {self._folder} ({error.strerror or error}); "
                    "set SLQA_CACHE to a writable folder with free space"
                ) from error
        self._trim()
        return entry

    def _trim(self) -> None:
        """Drop the least recently used entries past the cap, but none that may be in use."""
        with contextlib.suppress(OSError):  # another process may be trimming too
            total = 0
            used = {entry: entry.stat().st_mtime for entry in self._folder.iterdir()}
            for entry in sorted(used, key=used.__getitem__, reverse=True):
                total += sum(file.stat().st_size for file in entry.rglob("*"))
                if total > self._cap and time.time() - used[entry] > _RECENT_SECONDS:
                    shutil.rmtree(entry, ignore_errors=True)
