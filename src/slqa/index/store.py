"""What an index holds: documents and their passages, in one SQLite file or in memory."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Self

from slqa.documents.passages import Excerpt
from slqa.errors import InputError
from slqa.index import postings
from slqa.index.database import PLACE_BITS, Database, ReadOnlyError, from_blob, id_range, to_blob
from slqa.index.leads import lead_of
from slqa.index.locations import Locations
from slqa.index.search_terms import TERMS_VERSION

logger = logging.getLogger(__name__)

_STREAMED_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Stamp:
    """What tells whether a file has changed since it was read."""

    size: int
    modified: int | None  # nanoseconds; None if the file was too fresh for its time to tell
    digest: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A document, ready to be stored."""

    source: bytes  # a key of `Locations` for a file, otherwise the name that the text was given
    name: str  # what is searched of its path
    title: str | None
    excerpts: Sequence[Excerpt]
    stamp: Stamp | None  # None for text that has no file


class Store:
    """Threads may share a store, and processes may share its file."""

    def __init__(self, path: Path | None, writer: Database, reader: Database) -> None:
        self.path = path and path.resolve()
        self.locations = Locations(self.path.parent if self.path else Path.cwd())
        self._writer = writer
        self._reader = reader

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None, create: bool = True) -> Self:
        """Open the index at `path`, or a new one in memory if that is None."""
        file = None if path is None else _checked(Path(path), create)
        writer = Database(file, create or file is None)
        # With a connection of their own, questions need not wait for a thread that is indexing.
        store = cls(file, writer, Database(file, create=False) if file else writer)
        try:
            store._make_searchable()
        except BaseException:
            store.close()
            raise
        return store

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reading(self) -> AbstractContextManager[Connection]:
        """A view of the index at one moment. Writers cannot commit meanwhile, so keep it short."""
        return self._reader.reading()

    def count(self) -> int:
        """The number of passages."""
        with self.reading() as connection:
            return postings.totals(connection).passages

    def readable_texts(self) -> Iterator[tuple[str, str]]:
        """Every passage's lead and readable text. No lock is held while the caller works."""
        query = f"""SELECT passages.id, name, title, headings, coalesce(readable, text)
            FROM passages JOIN documents ON documents.id = passages.id >> {PLACE_BITS}
            WHERE passages.id > ? ORDER BY passages.id LIMIT ?"""
        last = -1
        while True:
            with self.reading() as connection:
                rows = connection.execute(query, (last, _STREAMED_AT_ONCE)).fetchall()
                texts = [(_lead(*row[1:]), from_blob(row[-1])) for row in rows]
            if not rows:
                return
            yield from texts
            last = rows[-1][0]

    def stamps(self) -> dict[bytes, Stamp]:
        """The stamp of every indexed file, by its key."""
        query = "SELECT source, size, modified, digest FROM documents WHERE is_file"
        with self.reading() as connection:
            return {source: Stamp(*stamp) for source, *stamp in connection.execute(query)}

    def passage(self, connection: Connection, passage: int) -> tuple[str, str, Excerpt]:
        """The source, the lead and the excerpt of the passage with this id."""
        source, is_file, name, title, headings, readable, text, start, line, page, turns = (
            connection.execute(
                """SELECT source, is_file, name, title, headings, coalesce(readable, text), text,
                start, line, page, page_turns
                FROM passages, documents WHERE passages.id = ? AND documents.id = ?""",
                (passage, passage >> PLACE_BITS),
            ).fetchone()
        )
        excerpt = Excerpt(
            text=from_blob(text),
            readable=from_blob(readable),
            start=start,
            headings=tuple(json.loads(headings)),
            line=line,
            page=page,
            page_turns=tuple(json.loads(turns)),
        )
        shown = self.locations.source(source) if is_file else from_blob(source)
        return shown, _lead(name, title, headings, readable), excerpt

    def write(
        self,
        entries: Sequence[Entry] = (),
        restamped: Iterable[tuple[bytes, Stamp]] = (),
        removed: Iterable[bytes] = (),
    ) -> None:
        """Make all of these changes or none. An entry replaces any with the same source."""
        with self._writing() as connection:
            for key in removed:
                _remove(connection, key, is_file=True)
            # FTS5 is quick while ids only rise, so all that goes is taken out before any comes in.
            names = [_remove(connection, e.source, e.stamp is not None) for e in entries]
            for entry, name in zip(entries, names, strict=True):
                _insert(connection, entry, name or to_blob(entry.name))
            connection.executemany(
                """UPDATE documents SET size = ?, modified = ?
                WHERE digest = ? AND is_file = 1 AND source = ?""",
                ((*astuple(stamp), key) for key, stamp in restamped),
            )

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._writer.writing() as connection:
            if postings.version(connection) != TERMS_VERSION:
                postings.rebuild(connection)
            yield connection

    def _make_searchable(self) -> None:
        with self.reading() as connection:
            version = postings.version(connection)
        if version == TERMS_VERSION:
            return
        if version is not None:
            logger.warning("%s: rebuilding the search table for this version of slqa", self.path)
        try:
            self.write()
        except ReadOnlyError:  # it gets a search table that lasts until it is closed
            with self.reading() as connection:
                postings.rebuild(connection, "temp")


def _lead(name: bytes, title: bytes | None, headings: str, readable: bytes) -> str:
    labels = from_blob(name), from_blob(title or b""), json.loads(headings)
    return lead_of(*labels, from_blob(readable))


def _checked(path: Path, create: bool) -> Path:
    if path.exists():
        if path.is_file():
            return path
        kind = "a folder" if path.is_dir() else "a device or pipe"
        raise InputError(f"{path}: this is {kind}; name an index file, such as notes.slqa")
    if not create:
        raise InputError(f"{path}: no such index; make it with `slqa index PATH --index FILE`")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist; make it first")
    return path


def _remove(connection: Connection, source: bytes, is_file: bool) -> bytes | None:
    """Take a document out, if it is there, and return the name that it had."""
    query = "SELECT id, name FROM documents WHERE is_file = ? AND source = ?"
    row: tuple[int, bytes] | None = connection.execute(query, (is_file, source)).fetchone()
    if row is None:
        return None
    document, name = row
    postings.remove(connection, document)
    connection.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", id_range(document))
    connection.execute("DELETE FROM documents WHERE id = ?", (document,))
    return name


def _insert(connection: Connection, entry: Entry, name: bytes) -> None:
    stamp = astuple(entry.stamp) if entry.stamp else (None, None, None)
    document = connection.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (entry.source, entry.stamp is not None, name, to_blob(entry.title or "") or None, *stamp),
    ).lastrowid
    assert document is not None
    connection.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                passage,
                to_blob(excerpt.text),
                None if excerpt.readable == excerpt.text else to_blob(excerpt.readable),
                excerpt.start,
                json.dumps(excerpt.headings),
                excerpt.line,
                excerpt.page,
                json.dumps(excerpt.page_turns),
            )
            for passage, excerpt in enumerate(entry.excerpts, document << PLACE_BITS)
        ),
    )
    postings.add(connection, document)
