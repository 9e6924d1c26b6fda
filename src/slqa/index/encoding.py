"""Encode an index's passages when they are first needed, and keep the result."""

import logging
from collections.abc import Iterable
from itertools import islice

from slqa.index.kept import KeptEncodings
from slqa.reading.engine import Engine
from slqa.reading.packing import PACKING_VERSION, pack, unpack
from slqa.reading.passage import Passage
from slqa.reading.recent import RecentPassages
from slqa.runtime.cache import GIGABYTE, digest

logger = logging.getLogger(__name__)

_RECENT_WORDS = 30_000  # about 90 MB
_ENCODED_AT_ONCE = 16


class PassageEncoder:
    """A passage always goes through its packed form, so no answer depends on what was kept."""

    def __init__(self, engine: Engine, kept: KeptEncodings | None) -> None:
        self._engine, self._kept = engine, kept
        self._recent = RecentPassages(_RECENT_WORDS)

    def encode(self, text: str) -> Passage:
        passage = self._recent.get(text)
        if passage is None:
            passage = unpack(self._packed(text), text, self._engine)
            self._recent.put(text, passage)
        return passage

    def precompute(self, texts: Iterable[str]) -> int:
        """Keep an encoding of each text, and count those that were new."""
        kept = self._kept
        if kept is None:
            return sum(bool(self.encode(text)) for text in texts if not self._recent.get(text))
        missing = (text for text in texts if not kept.has(self._key(text)))
        count = size = 0
        while some := list(dict.fromkeys(islice(missing, _ENCODED_AT_ONCE))):
            size += sum(map(len, self._engine.side_by_side(self._packed, some)))
            count += len(some)
            if size > kept.cap:  # going on would only push out what this run has made
                logger.warning(
                    "The encodings outgrow their cache of %g GB, so the rest will be made when "
                    "needed. Raise SLQA_ENCODINGS_GB to keep them all.",
                    kept.cap / GIGABYTE,
                )
                break
        return count

    def _key(self, text: str) -> str:
        return digest(PACKING_VERSION, self._engine.key, text)

    def _packed(self, text: str) -> bytes:
        key = self._key(text)
        data = self._kept.get(key) if self._kept else None
        if data is None:
            data = pack(self._engine.encode(text))
            if self._kept:
                self._kept.put(key, data)
        return data
