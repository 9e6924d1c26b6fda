"""`Index`: answer questions from files."""

import os
import threading
from collections.abc import Iterable
from typing import Self, TypeAlias

from slqa.documents.document import Document
from slqa.errors import InputError
from slqa.index.answering import DEPTH, Inquiry, Nearby
from slqa.index.encoding import PassageEncoder
from slqa.index.kept import KeptEncodings
from slqa.index.search import search
from slqa.index.store import Store
from slqa.index.updating import IndexReport, add_document, update
from slqa.progress import track
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.reading.selection import check_top_k

Path: TypeAlias = str | os.PathLike[str]


class Index:
    """Make one with `Index.open`. Threads can share it, and processes can share its file."""

    def __init__(self, store: Store, reader: Reader | None) -> None:
        self._store, self._reader = store, reader
        # An index in memory leaves nothing of its documents on the disk.
        self._kept = KeptEncodings() if store.path else None
        self._encoder: PassageEncoder | None = None
        self._lock = threading.Lock()

    @classmethod
    def open(
        cls, path: Path | None = None, reader: Reader | None = None, *, create: bool = True
    ) -> Self:
        """Open or create the index file at `path`; with None, an index that lives in memory.

        The shipped reader is loaded at the first question, unless another is given.
        """
        if reader is not None and not isinstance(reader, Reader):
            raise InputError(f"reader must be what Reader.load returns, not {reader!r}")
        return cls(Store.open(path, create), reader)

    def add(self, paths: Path | Iterable[Path]) -> IndexReport:
        """Index files and folders. Only what has changed since the last time is read."""
        return update(self._store, _several(paths))

    def add_document(self, source: str, document: Document) -> None:
        add_document(self._store, source, document)

    def ask(
        self,
        question: str,
        top_k: int = 1,
        min_score: float | None = None,
        *,
        within: Path | Iterable[Path] = (),
    ) -> list[Answer]:
        """As `Reader.answer`, from the whole index or from the files and folders `within`."""
        selection = self._load()[0].selection(top_k, min_score)
        return self.inquire(question, within).answers(selection)

    def search(
        self, question: str, top_k: int = 3, *, within: Path | Iterable[Path] = ()
    ) -> list[Nearby]:
        """The passages nearest to `question` by their words, best first. No model is run."""
        check_top_k(top_k)
        if not isinstance(question, str):
            raise InputError(f"a question must be text, not {type(question).__name__}")
        return list(map(Nearby.of, search(self._store, question, top_k, _several(within)).hits))

    def precompute(self) -> int:
        """Encode every passage now, not when first needed. Returns how many were new."""
        texts = (lead + text for lead, text in self._store.readable_texts())
        return self._load()[1].precompute(track(texts, "Encoding", len(self)))

    def inquire(self, question: str, within: Path | Iterable[Path] = ()) -> Inquiry:
        reader, encoder = self._load()
        asked = reader.engine.question(question)
        found = search(self._store, question, DEPTH, _several(within), fill=True)
        return Inquiry(asked, found, reader, encoder)

    def close(self) -> None:
        self._store.close()
        if self._kept:
            self._kept.close()

    def __len__(self) -> int:
        """The number of passages."""
        return self._store.count()

    def __bool__(self) -> bool:
        return True  # an empty index is still an index

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _load(self) -> tuple[Reader, PassageEncoder]:
        with self._lock:
            self._reader = self._reader or Reader.load()
            self._encoder = self._encoder or PassageEncoder(self._reader.engine, self._kept)
            return self._reader, self._encoder


def _several(paths: Path | Iterable[Path]) -> Iterable[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths
