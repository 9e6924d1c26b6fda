"""Documents to ask: the served index, or what a user gave the page."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from slqa.documents.document import Document
from slqa.errors import InputError
from slqa.index.answering import Inquiry
from slqa.index.index import Index
from slqa.index.locations import Locations
from slqa.index.store import Store
from slqa.reading.reader import Reader
from slqa.server.replies import unavailable


class Collection:
    """An index that tells a client no more of the server's paths than the index stores."""

    def __init__(self, store: Store, reader: Reader) -> None:
        self._reader, self._index = reader, Index(store, reader)
        # One that a cache drops may still be in use, so it closes when the last user lets go.
        self.close = weakref.finalize(self, self._index.close)

    @classmethod
    def open(cls, path: Path, reader: Reader) -> Self:
        store = Store.open(path, create=False)
        store.locations = _AsStored(path.resolve().parent)
        return cls(store, reader)

    @classmethod
    def of(cls, documents: Iterable[tuple[str, Document]], reader: Reader) -> Self:
        collection = cls(Store.open(None), reader)
        for name, document in documents:
            collection._index.add_document(name, document)
        return collection

    def inquire(self, question: str) -> Inquiry:
        self._reader.check(question)
        with _hiding_paths():
            return self._index.inquire(question)

    def count(self) -> int:
        with _hiding_paths():
            return len(self._index)


class _AsStored(Locations):
    def source(self, key: bytes) -> str:
        return key.decode(errors="replace")


@contextmanager
def _hiding_paths() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise unavailable("the index cannot be read", error) from error
