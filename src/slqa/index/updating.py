"""Bring an index up to date with files and folders, reading only what has changed."""

import hashlib
import logging
import os
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from slqa.documents.document import Document
from slqa.documents.errors import UnreadableError
from slqa.documents.folders import find_files
from slqa.documents.formats import read_file
from slqa.documents.loading import DocumentLoader
from slqa.documents.passages import cut_passages
from slqa.index.database import ReadOnlyError, to_blob
from slqa.index.locations import Locations, is_under
from slqa.index.store import Entry, Stamp, Store
from slqa.progress import track

logger = logging.getLogger(__name__)

# A batch is committed at either limit. That bounds memory, and the work that a kill can undo.
BATCH_PASSAGES = 2000
BATCH_SECONDS = 2.0
_REMOVED_AT_ONCE = 200

# FAT keeps times to two seconds, so a file this fresh could change again and keep its time.
_FRESH_NANOSECONDS = 2 * 10**9


@dataclass(frozen=True, slots=True)
class IndexReport:
    """How many files met each end, and the source and the reason of each that was skipped."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: tuple[tuple[str, str], ...] = ()


def update(store: Store, paths: Iterable[str | os.PathLike[str]]) -> IndexReport:
    """Index the named files and folders, and drop what has gone from those folders.

    A file that was indexed and now cannot be read is skipped, and keeps its earlier text.
    """
    named = [Path(path) for path in paths]
    unlisted: list[tuple[Path, str]] = []
    files = list(find_files(named, lambda path, reason: unlisted.append((path, reason))))
    names = _Names(store.locations, named)
    with DocumentLoader() as loader:
        run = _Run(store, loader)
        for path, reason in unlisted:
            run.skip(path, reason)
        for path in track(files, "Indexing", len(files)):
            run.visit(path, *names.of(path))
        run.commit()
    folders = [store.locations.key(path) for path in names.folders]
    run.prune(folders, [names.of(path)[0] for path, _ in unlisted])
    return IndexReport(**run.counts, skipped=tuple(run.skipped))


def add_document(store: Store, source: str, document: Document) -> None:
    """Index text that has no file. It replaces any that was added with the same `source`."""
    store.write([_entry(to_blob(source), PurePath(source).stem, document, None)])


class _Names:
    """Gives each file that was found its key, and the part of its path that is searched."""

    def __init__(self, locations: Locations, named: list[Path]) -> None:
        self.folders = {path for path in named if os.path.isdir(path)}  # noqa: PTH112
        self._locations = locations
        # Among several folders, as in `X200/ X300/`, their own names tell documents apart.
        self._several = len({path if path in self.folders else path.parent for path in named}) > 1
        self._of_folder = cache(self._find_folder)

    def of(self, path: Path) -> tuple[bytes, str]:
        if path in self.folders:
            return self._locations.key(path), path.name
        key, folders = self._of_folder(path.parent)
        return (key and key + b"/") + os.fsencode(path.name), "/".join([*folders, path.stem])

    def _find_folder(self, folder: Path) -> tuple[bytes, tuple[str, ...]]:
        root = folder
        for parent in folder.parents:
            if parent in self.folders and os.pardir not in folder.relative_to(parent).parts:
                root = parent
        below = folder.relative_to(root)
        own = (root.resolve().name,) if self._several else ()
        return self._locations.key(root, below), (*own, *below.parts)


class _Run:
    """One update. Files are read outside any transaction, and written a batch at a time."""

    def __init__(self, store: Store, loader: DocumentLoader) -> None:
        self.counts: Counter[str] = Counter()
        self.skipped: list[tuple[str, str]] = []
        self._store = store
        self._loader = loader
        self._stamps = store.stamps()
        self._seen = {store.locations.key(store.path)} if store.path else set()  # never itself
        self._begin_batch()

    def visit(self, path: Path, key: bytes, name: str) -> None:
        if key in self._seen:
            return
        self._seen.add(key)
        try:
            self.counts[self._read(path, key, name)] += 1
        except (UnreadableError, OSError) as error:
            reason = error.reason if isinstance(error, UnreadableError) else str(error.strerror)
            kept = "; its earlier text stays in the index" if key in self._stamps else ""
            self.skip(path, reason + kept)
        if self._passages >= BATCH_PASSAGES or time.monotonic() - self._began >= BATCH_SECONDS:
            self.commit()

    def skip(self, path: Path, reason: str) -> None:
        logger.warning("skipped %s: %s", path, reason)
        self.skipped.append((str(path), reason))

    def commit(self) -> None:
        if self._entries:
            self._store.write(self._entries)
        if self._restamped:
            with suppress(ReadOnlyError):  # new times only save work
                self._store.write(restamped=self._restamped)
        self._begin_batch()

    def prune(self, folders: list[bytes], unlisted: list[bytes]) -> None:
        """Remove what is missing under `folders`, but nothing under those that are `unlisted`."""
        unseen = sorted(self._stamps.keys() - self._seen)
        spellings = {_spelling(key): key for key in self._seen} if unseen else {}
        path = self._store.locations.path
        gone = []
        for key in unseen:
            # On Windows and macOS, `Docs/a.txt` and `docs/a.txt` are two keys for one file.
            twin = spellings.get(_spelling(key))
            if (twin is not None and _is_same(path(key), path(twin))) or (
                any(is_under(key, folder) for folder in folders)
                and not any(is_under(key, folder) for folder in unlisted)
                and _is_missing(path(key))
            ):
                gone.append(key)
        for start in range(0, len(gone), _REMOVED_AT_ONCE):
            self._store.write(removed=gone[start : start + _REMOVED_AT_ONCE])
        self.counts["removed"] = len(gone)

    def _begin_batch(self) -> None:
        self._entries: list[Entry] = []
        self._restamped: list[tuple[bytes, Stamp]] = []
        self._passages = 0
        self._began = time.monotonic()

    def _read(self, path: Path, key: bytes, name: str) -> str:
        """Put the file in the batch if it needs to be, and say which count it adds to."""
        known = self._stamps.get(key)
        status = path.stat()  # before the content, so that a change between the two is seen later
        if known and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
            return "unchanged"
        fresh = abs(time.time_ns() - status.st_mtime_ns) < _FRESH_NANOSECONDS
        storable = abs(status.st_mtime_ns) < 2**63
        data = read_file(path)
        modified = status.st_mtime_ns if storable and not fresh else None
        stamp = Stamp(status.st_size, modified, hashlib.sha256(data).digest())
        if known and known.digest == stamp.digest:
            if stamp != known:
                self._restamped.append((key, stamp))
            return "unchanged"
        document = self._loader.load_bytes(data, str(path))
        for warning in document.warnings:
            logger.warning("%s: %s", path, warning)
        self._entries.append(_entry(key, name, document, stamp))
        self._passages += len(self._entries[-1].excerpts)
        return "updated" if known else "added"


def _is_missing(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False


def _spelling(key: bytes) -> str:
    return unicodedata.normalize("NFC", key.decode(errors="replace")).casefold()


def _entry(source: bytes, name: str, document: Document, stamp: Stamp | None) -> Entry:
    excerpts = cut_passages(document)
    return Entry(source=source, name=name, title=document.title, excerpts=excerpts, stamp=stamp)
