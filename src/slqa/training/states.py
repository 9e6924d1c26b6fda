"""The frozen language model's states for a whole corpus, computed once and kept on disk."""

import contextlib
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from slqa.arrays import Halves
from slqa.progress import track
from slqa.runtime.cache import GIGABYTE, Cache, digest
from slqa.runtime.language_model import LanguageModel, Pieces

#: One text's states: (layers, words, width), mapped from disk.
States = Halves

_TEXTS_A_SHARD = 256  # a kill loses at most one shard a thread
_OPEN_FILES = 10_240


def _allow_many_open_files() -> None:
    """Each mapped shard holds a descriptor. SQuAD has 400, and macOS starts with a limit of 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def cached_states(
    texts: Sequence[Pieces], language_model: LanguageModel, threads: int, label: str
) -> list[States]:
    cache = Cache("training-states", 30 * GIGABYTE, private=True)
    _allow_many_open_files()

    def load(shard: Sequence[Pieces]) -> list[States]:
        def build(folder: Path) -> None:
            states = [language_model.read(text)[1] for text in shard]
            np.save(folder / "states.npy", np.concatenate(states, axis=1).astype(np.float16))

        def read(folder: Path) -> list[States]:
            states = np.asarray(np.load(folder / "states.npy", mmap_mode="r"))
            return np.split(states, np.cumsum([len(text.counts) for text in shard])[:-1], axis=1)

        parts = (array.tobytes() for text in shard for array in (text.ids, text.bounds))
        return cache.load(digest(language_model.key, *parts), build, read)

    shards = [texts[i : i + _TEXTS_A_SHARD] for i in range(0, len(texts), _TEXTS_A_SHARD)]
    pool = ThreadPoolExecutor(threads)
    try:
        loaded = track(pool.map(load, shards), label, len(shards))
        return [states for shard in loaded for states in shard]
    finally:
        pool.shutdown(cancel_futures=True)
