"""Keep the passages that were asked about last."""

import threading
from collections import OrderedDict

from slqa.reading.passage import Passage

_OVERHEAD_WORDS = 2  # what an entry costs besides its words, so that empty ones count too


class RecentPassages:
    """Least recently used go first, once the total passes `most_words`. Threads can share one."""

    def __init__(self, most_words: int) -> None:
        self._passages: OrderedDict[str, Passage] = OrderedDict()
        self._room = most_words
        self._lock = threading.Lock()

    def get(self, key: str) -> Passage | None:
        with self._lock:
            if key in self._passages:
                self._passages.move_to_end(key)
            return self._passages.get(key)

    def put(self, key: str, passage: Passage) -> None:
        with self._lock:
            if key not in self._passages:
                self._passages[key] = passage
                self._room -= _size(passage)
            while self._room < 0:
                self._room += _size(self._passages.popitem(last=False)[1])


def _size(passage: Passage) -> int:
    """In words, at about 3 KB each. White space is not encoded, but it is held."""
    members = len(passage.windows[0][1]) if passage.windows else 0
    return members * len(passage.layout.starts) + len(passage.text) // 1000 + _OVERHEAD_WORDS
