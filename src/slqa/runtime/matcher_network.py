"""A trained matcher's network on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.cache import digest
from slqa.runtime.folder import MatcherFolder
from slqa.runtime.language_model import graph_cache
from slqa.runtime.session import Session

_GRAPH_VERSION = "1"  # raise it whenever `_write_graphs` writes something different
_GRAPHS = ("first", "second", "match")


class MatcherSessions:
    """Each session has one thread. Sentences are short, so cores do better with one each."""

    def __init__(self, folder: MatcherFolder) -> None:
        sha256, settings = folder.description.weights_sha256, folder.description.network
        self.key = digest("matcher", _GRAPH_VERSION, sha256, repr(settings))
        self._first, self._second, self._match = graph_cache().load(
            self.key,
            lambda entry: _write_graphs(folder, entry),
            lambda entry: [Session(entry / f"{name}.onnx", 1) for name in _GRAPHS],
        )

    def encode(
        self, vectors: Floats, states: Floats, spellings: Floats, first: bool
    ) -> list[Floats]:
        """One text's parts, each (words, its width)."""
        session = self._first if first else self._second
        return session(vectors=vectors, states=states, spellings=spellings)

    def match(
        self, first: Sequence[Floats], seconds: Sequence[Sequence[Floats]], lengths: Sequence[int]
    ) -> list[Floats]:
        """The outputs, (seconds, outputs), and then what the network attended to.

        `seconds` have one size, reached by repeating the last of their `lengths` words.
        """
        inputs = {f"first_{number}": part[None] for number, part in enumerate(first)}
        for number, parts in enumerate(zip(*seconds, strict=True)):
            inputs[f"second_{number}"] = np.stack(parts)
        keep = np.arange(len(seconds[0][0])) < np.array(lengths)[:, None, None]
        return self._match(keep=keep.astype(np.float32), **inputs)


def _write_graphs(folder: MatcherFolder, entry: Path) -> None:
    from slqa.runtime.bimpm_graph import BiMPMGraph  # `onnx` is slow to import
    from slqa.runtime.iarnn_graph import AnswerSelectorGraph

    weights, settings = folder.weights(), folder.description.network
    for name in _GRAPHS:
        graph = (BiMPMGraph if settings.model == "bimpm" else AnswerSelectorGraph)(
            weights, settings
        )
        outputs = graph.match() if name == "match" else graph.encode(first=name == "first")
        graph.save(entry / f"{name}.onnx", outputs)
