"""The search table: which passages hold which terms. It is made from the stored text alone."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from slqa.arrays import Ints
from slqa.index.database import from_blob, id_range
from slqa.index.search_terms import SENTENCE_END, TERMS_VERSION, text_terms

_TABLES = {
    # Terms arrive finished, so the tokenizer has only to split them at spaces.
    "search": "VIRTUAL TABLE {} USING fts5(text, labels, tokenize='ascii', columnsize=0)",
    "search_terms": "VIRTUAL TABLE {} USING fts5vocab(search, row)",
    "search_places": "VIRTUAL TABLE {} USING fts5vocab(search, instance)",
    "search_totals": "TABLE {} (version, documents, passages, terms)",
}


@dataclass(frozen=True, slots=True)
class Totals:
    documents: int
    passages: int
    terms: int


def version(connection: Connection) -> str | None:
    """The version of the terms in the search table, or None if there is no such table."""
    if not connection.execute("PRAGMA table_info(search_totals)").fetchall():
        return None
    row = connection.execute("SELECT version FROM search_totals").fetchone()
    return row[0] if row else None


def rebuild(connection: Connection, schema: str = "main") -> None:
    """Make the search table afresh. One made in the `temp` schema hides the file's own."""
    for name in reversed(_TABLES):
        connection.execute(f"DROP TABLE IF EXISTS {schema}.{name}")
    for name, definition in _TABLES.items():
        connection.execute("CREATE " + definition.format(f"{schema}.{name}"))
    connection.execute("INSERT INTO search_totals VALUES (?, 0, 0, 0)", (TERMS_VERSION,))
    for (document,) in connection.execute("SELECT id FROM documents ORDER BY id").fetchall():
        add(connection, document)


def add(connection: Connection, document: int) -> None:
    """Make a stored document searchable."""
    connection.executemany(
        "INSERT INTO search (rowid, text, labels) VALUES (?, ?, ?)", _rows(connection, document)
    )
    _count(connection, document, +1)


def remove(connection: Connection, document: int) -> None:
    _count(connection, document, -1)
    connection.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", id_range(document))


def totals(connection: Connection) -> Totals:
    row = connection.execute("SELECT documents, passages, terms FROM search_totals").fetchone()
    return Totals(*row)


def frequency(connection: Connection, term: str) -> int:
    """How many passages have `term` in their text or their labels."""
    row = connection.execute("SELECT doc FROM search_terms WHERE term = ?", (term,)).fetchone()
    return row[0] if row else 0


def has_phrase(connection: Connection, terms: Iterable[str]) -> bool:
    phrase = '"' + " ".join(terms).replace('"', '""') + '"'
    row = connection.execute("SELECT 1 FROM search WHERE search MATCH ?", (phrase,)).fetchone()
    return row is not None


def places(connection: Connection, term: str) -> tuple[Ints, Ints]:
    """For each use of `term`, in order: the passage's id, and 1 if the use is in a label."""
    # One string crosses from SQLite several times as fast as a row for each use.
    query = "SELECT group_concat(doc * 2 + (col = 'labels')) FROM search_places WHERE term = ?"
    (listed,) = connection.execute(query, (term,)).fetchone()
    uses = np.fromstring(listed or "", np.int64, sep=",")
    return uses >> 1, uses & 1


def terms_of(connection: Connection, passages: Iterable[int]) -> list[tuple[int, str, str]]:
    """Each passage's id, the terms of its text, and those of its labels."""
    # This is FTS5's own table of what it was given, which is quicker to read than `search`.
    listed = ",".join(map(str, passages))
    query = f"SELECT id, c0, c1 FROM search_content WHERE id IN ({listed})"
    return connection.execute(query).fetchall()


def _rows(connection: Connection, document: int) -> Iterator[tuple[int, str, str]]:
    names = connection.execute("SELECT name, title FROM documents WHERE id = ?", (document,))
    named = [from_blob(name) for name in names.fetchone() if name]
    labels, labelled = "", None
    for passage, readable, headings in connection.execute(
        "SELECT id, coalesce(readable, text), headings FROM passages WHERE id BETWEEN ? AND ?",
        id_range(document),
    ):
        if headings != labelled:
            terms = map(text_terms, dict.fromkeys([*named, *json.loads(headings)]))
            labels, labelled = f" {SENTENCE_END} ".join(terms), headings
        yield passage, text_terms(from_blob(readable)), labels


def _count(connection: Connection, document: int, sign: int) -> None:
    passages, terms = connection.execute(
        """SELECT count(*), total(length(c0) - length(replace(c0, ' ', '')) + 1)
        FROM search_content WHERE id BETWEEN ? AND ?""",
        id_range(document),
    ).fetchone()
    connection.execute(
        """UPDATE search_totals
        SET documents = documents + ?, passages = passages + ?, terms = terms + ?""",
        (sign, sign * passages, sign * int(terms)),
    )
