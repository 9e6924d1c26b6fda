"""A trained SLQA network on ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.runtime.cache import digest
from slqa.runtime.description import NetworkSettings
from slqa.runtime.language_model import graph_cache
from slqa.runtime.session import Session

_GRAPH_VERSION = "2"  # raise it whenever `write_graphs` writes something different


class Encoding(NamedTuple):
    """All that the network can work out about a passage before it has a question."""

    words: Floats  # (words, width): `u` of equations 1 and 2. The rest follows from this.
    keys: Floats  # (words, width): the passage's side of equation 3
    own: Floats  # its side of the comparisons in equations 10, 24 and 25


class Network:
    def __init__(
        self,
        settings: NetworkSettings,
        weights: Callable[[], dict[str, Floats]],
        sha256: str,
        threads: int,
    ) -> None:
        """`weights` is called only if the graphs for their hash are not in the cache."""
        self.key = digest("slqa", _GRAPH_VERSION, sha256, repr(settings))

        def build(folder: Path) -> None:
            from slqa.runtime.slqa_graph import write_graphs  # `onnx` is slow to import

            try:
                write_graphs(weights(), settings, folder)
            except (KeyError, ValueError) as error:
                raise ModelError(
                    f"these weights are not an SLQA reader's ({error!r}); train the model again"
                ) from error

        def read(folder: Path) -> list[Session]:
            return [Session(folder / f"{n}.onnx", threads) for n in ("encode", "project", "match")]

        self._encode, self._project, self._match = graph_cache().load(self.key, build, read)

    def encode(self, vectors: Floats, states: Floats) -> Floats:
        """From what `LanguageModel.read` returns to (words, width)."""
        return self._encode(vectors=vectors, states=states)[0]

    def project(self, words: Floats) -> Encoding:
        return Encoding(words, *self._project(words=words))

    def match(self, question: Floats, passage: Encoding, features: Floats) -> Floats:
        """Start and end logits: (2, words)."""
        words, keys, own = passage
        inputs = {"passage": words, "keys": keys, "own": own, "features": features}
        return self._match(question=question, **inputs)[0]
