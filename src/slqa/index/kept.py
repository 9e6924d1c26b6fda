"""Keep passage encodings between runs, in the user's cache and apart from any index."""

import contextlib
import logging
import math
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from typing import TypeVar

from slqa.errors import InputError
from slqa.runtime.cache import GIGABYTE, cache_root

logger = logging.getLogger(__name__)

T = TypeVar("T")

_DEFAULT_GIGABYTES = 4
_LOCK_SECONDS = 0.2
_PAUSE_SECONDS = 5.0  # after a failure, so that a lock is not waited for at every question
_FRESH_SECONDS = 3600  # an entry's time of use is written only once it is older than this
_MOST_EVICTIONS = 256  # so that a lowered cap is reached in steps, not in one long wait

# Nothing waits for the disk: a checksum catches what a power cut leaves, and it costs only time.
_SETTINGS = "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
# Times of use have a table of their own, since changing a row rewrites all of it.
_TABLES = """
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key TEXT UNIQUE, used REAL);
    CREATE TABLE IF NOT EXISTS encodings (id INTEGER PRIMARY KEY, checksum INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used);
    COMMIT;
"""


class KeptEncodings:
    """Bytes by key, for threads and processes to share. The least recently used go first.

    No method fails. A cache that is read-only, locked or full is passed over, and one that is
    damaged is started afresh, with one warning.
    """

    def __init__(self) -> None:
        self.cap = _read_cap()
        self.path = cache_root() / "encodings" / "v1.sqlite"
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._paused_until = {"read": 0.0, "write": 0.0}
        self._warned = False

    def has(self, key: str) -> bool:
        query = "SELECT 1 FROM entries WHERE key = ?"
        return bool(self._attempt("read", lambda cache: cache.execute(query, (key,)).fetchall()))

    def get(self, key: str) -> bytes | None:
        query = "SELECT used, checksum, value FROM entries JOIN encodings USING (id) WHERE key = ?"
        rows = self._attempt("read", lambda cache: cache.execute(query, (key,)).fetchall())
        if not rows:
            return None
        used, checksum, value = rows[0]
        if not isinstance(value, bytes) or checksum != _checksum(key, value):
            return None
        now = time.time()
        if not isinstance(used, float) or abs(now - used) > _FRESH_SECONDS:
            touch = "UPDATE entries SET used = ? WHERE key = ?"
            self._attempt("write", lambda cache: cache.execute(touch, (now, key)).rowcount)
        return value

    def put(self, key: str, value: bytes) -> None:
        self._attempt("write", lambda cache: self._put(cache, key, value))

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _put(self, cache: sqlite3.Connection, key: str, value: bytes) -> None:
        _drop(cache, cache.execute("SELECT id FROM entries WHERE key = ?", (key,)).fetchall())
        entry = cache.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (key, time.time()))
        row = entry.lastrowid, _checksum(key, value), value
        cache.execute("INSERT OR REPLACE INTO encodings VALUES (?, ?, ?)", row)
        for _ in range(_MOST_EVICTIONS):
            if _bytes_used(cache) <= self.cap:
                break
            _drop(cache, cache.execute("SELECT id FROM entries ORDER BY used LIMIT 1").fetchall())

    def _attempt(self, kind: str, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """Do `work` in a transaction, or return None if the cache cannot be used for it now."""
        with self._lock:
            if self.cap == 0 or time.monotonic() < self._paused_until[kind]:
                return None
            try:
                with self._connect() as cache:
                    cache.execute("BEGIN IMMEDIATE" if kind == "write" else "BEGIN")
                    return work(cache)
            except (sqlite3.Error, OSError) as error:
                self._recover(kind, error)
                return None

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():  # not made yet, or cleared by its owner
            self._disconnect()
            # Encodings give away much of the text that they were made from.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        if self._connection is None:
            self._connection = sqlite3.connect(
                self.path, _LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            is_new = not self._connection.execute("SELECT 1 FROM sqlite_master").fetchall()
            self._connection.executescript(_SETTINGS + (_TABLES if is_new else ""))
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _recover(self, kind: str, error: Exception) -> None:
        self._disconnect()
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            outcome = "is damaged, so it is being started afresh"
            with contextlib.suppress(OSError):
                self.path.unlink()
        else:
            outcome = f"cannot be used ({error}), so some passages will be encoded again"
            self._paused_until[kind] = time.monotonic() + _PAUSE_SECONDS
        if not self._warned:
            self._warned = True
            logger.warning("the cache of encodings %s %s", self.path, outcome)


def _read_cap() -> int:
    given = os.environ.get("SLQA_ENCODINGS_GB", "").strip() or str(_DEFAULT_GIGABYTES)
    with contextlib.suppress(ValueError):
        if 0 <= (cap := float(given) * GIGABYTE) < math.inf:
            return round(cap)
    raise InputError(f"SLQA_ENCODINGS_GB is {given!r}; set it to a number such as 4, 0.5 or 0")


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _drop(cache: sqlite3.Connection, ids: list[tuple[int]]) -> None:
    cache.executemany("DELETE FROM entries WHERE id = ?", ids)
    cache.executemany("DELETE FROM encodings WHERE id = ?", ids)


def _bytes_used(cache: sqlite3.Connection) -> int:
    pages, free, size = (
        int(cache.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
