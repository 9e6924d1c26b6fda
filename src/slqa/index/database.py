"""An index file as an SQLite database: its tables, its transactions, and what can go wrong.

The file uses a rollback journal, not a write-ahead log. So at rest it is one file, which opens in a
read-only folder and on a network share. A writer keeps its changes in memory until it commits,
and only then do readers wait.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import quote

from slqa.errors import InputError

APPLICATION_ID = int.from_bytes(b"slqa", "big")
FORMAT_VERSION = 1

#: A passage's id is its document's id shifted by this many bits, plus its place in the document.
PLACE_BITS = 24

LOCK_SECONDS = 60.0
_MOST_UNWRITTEN_BYTES = 256 * 2**20

# Text is UTF-8 in a BLOB, since SQLite's TEXT holds neither NULs nor lone surrogates safely.
_TABLES = (
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY,
        source BLOB NOT NULL,
        is_file INTEGER NOT NULL,
        name BLOB NOT NULL,
        title BLOB,
        size INTEGER,
        modified INTEGER,
        digest BLOB,
        UNIQUE (is_file, source)
    )""",
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY,
        text BLOB NOT NULL,
        readable BLOB,
        start INTEGER NOT NULL,
        headings TEXT NOT NULL,
        line INTEGER,
        page INTEGER,
        page_turns TEXT NOT NULL
    )""",
)

_DAMAGED = "the index is damaged; restore it from a copy, or delete it and index the files again"
_LOCKED = "another process is keeping the index locked; try again when it has finished"
_ADVICE = {
    sqlite3.SQLITE_NOTADB: "not an slqa index; name an index, or a file that does not exist yet",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_FULL: "the disk is full; what was indexed is kept, so free space and run again",
    sqlite3.SQLITE_IOERR: (
        "the disk failed or is full; what was indexed is kept, so check the disk and run again"
    ),
    sqlite3.SQLITE_READONLY: "the index or its folder is read-only; copy it to a writable folder",
    sqlite3.SQLITE_CANTOPEN: "cannot open the index; check its permissions and its folder's",
}


class ReadOnlyError(InputError):
    """The index can be read but not changed."""


class Database:
    """One connection, which threads take turns to use. `path` is None for a database in memory."""

    def __init__(self, path: Path | None, create: bool) -> None:
        self._name = str(path or "the index in memory")
        self._lock = threading.RLock()
        self._closed = False
        self._path = path
        with self._explaining():
            self._connection = sqlite3.connect(
                _address(path, create),
                timeout=LOCK_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that sees the index as it was at one moment."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction whose changes are all made, or none."""
        return self._transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _prepare(self, create: bool) -> None:
        """Check that this is an index that can be read. An empty file may be made into one."""
        with self.reading() as connection:
            blank = _is_blank(connection) and (not self._path or self._path.stat().st_size == 0)
        with self._lock, self._explaining():
            self._connection.execute(f"PRAGMA cache_spill = {-_MOST_UNWRITTEN_BYTES // 1024}")
        if blank and create:
            with self.writing() as connection:
                if _is_blank(connection):  # unless another process came first
                    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                    for table in _TABLES:
                        connection.execute(table)
        with self.reading() as connection:
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID:
            raise InputError(f"{self._name}: {_ADVICE[sqlite3.SQLITE_NOTADB]}")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self._name}: the index has format {version}, and this slqa reads up to "
                f"{FORMAT_VERSION}; upgrade slqa"
            )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining():
            if self._closed:
                raise InputError(f"{self._name}: the index is closed; open it again")
            try:
                self._connection.execute(begin)
                yield self._connection
                self._connection.commit()
            finally:
                self._connection.rollback()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except sqlite3.DatabaseError as error:
            detail = getattr(error, "sqlite_errorcode", 0)
            code = detail & 0xFF
            if detail == sqlite3.SQLITE_READONLY_ROLLBACK:
                advice = "indexing was cut short; open the index once with permission to write"
            elif "no such module: fts5" in str(error):
                advice = "this Python's SQLite lacks FTS5; use a Python from python.org or uv"
            else:
                advice = _ADVICE.get(code, f"{_DAMAGED} ({' '.join(str(error).split())})")
            kind = ReadOnlyError if code == sqlite3.SQLITE_READONLY else InputError
            raise kind(f"{self._name}: {advice}") from error
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            # SQLite keeps no checksums, so damage may show only as a missing row or a wrong type.
            raise InputError(f"{self._name}: {_DAMAGED}") from error


def _address(path: Path | None, create: bool) -> str:
    if path is None:
        return ":memory:"
    # With its slashes escaped, the server of a Windows share is not taken for a URI's host.
    return f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={'rwc' if create else 'rw'}"


def _is_blank(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def id_range(document: int) -> tuple[int, int]:
    """The first and last id that a document's passages may have."""
    return document << PLACE_BITS, (document + 1 << PLACE_BITS) - 1


def to_blob(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_blob(blob: bytes) -> str:
    return blob.decode("utf-8", "surrogatepass")
