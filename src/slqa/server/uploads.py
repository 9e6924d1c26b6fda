"""The text of files that were dropped on the page. It is held in memory, and never written."""

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from slqa.documents.document import Document
from slqa.server import limits

_OVERHEAD = 1000  # what a file costs besides its characters, so that tiny ones count too


@dataclass(frozen=True, slots=True, eq=False)
class Upload:
    name: str  # only a label, and a hint at the type
    document: Document

    @property
    def size(self) -> int:
        return len(self.document.text) + _OVERHEAD


class Uploads:
    """Least recently used go first. An id is random, so only the sender can ask of a file."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, Upload] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def add(self, upload: Upload) -> str:
        most = limits.MOST_UPLOADED_CHARACTERS
        if upload.size > most:
            raise HTTPException(413, f"its text is longer than the limit of {most:,} characters")
        id = secrets.token_urlsafe()
        with self._lock:
            self._held[id] = upload
            self._size += upload.size
            while self._size > most:
                self._size -= self._held.popitem(last=False)[1].size
        return id

    def get(self, id: str) -> Upload:
        with self._lock:
            if id not in self._held:
                raise HTTPException(410, "the server no longer holds these files; try fewer")
            self._held.move_to_end(id)
            return self._held[id]

    def remove(self, id: str) -> None:
        with self._lock:
            if upload := self._held.pop(id, None):
                self._size -= upload.size
