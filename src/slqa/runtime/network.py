"""A trained SLQA network on ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.runtime.cache import digest
from slqa.runtime.description import NetworkSettings
from slqa.runtime.language_model import graph_cache
from slqa.runtime.session import Session

_GRAPH_VERSION = "3"  # raise it whenever `write_graphs` writes something different
_INSPECTION_VERSION = "1"  # the same, for `write_inspection`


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
        self.settings = settings
        self._weights = weights
        self._inspection: tuple[list[str], Session] | None = None

        def build(folder: Path) -> None:
            from slqa.runtime.slqa_graph import write_graphs  # `onnx` is slow to import

            try:
                write_graphs(weights(), settings, folder)
            except (KeyError, ValueError) as error:
                raise ModelError(
                    f"these weights are not an SLQA reader's ({error!r}); train the model again"
                ) from error

        def read(folder: Path) -> list[Session]:
            names = "encode", "project", "match"
            return [Session(folder / f"{name}.onnx", threads) for name in names]

        self._encode, self._project, self._match = graph_cache().load(self.key, build, read)

    def encode(self, vectors: Floats, states: Floats) -> Floats:
        """From what `LanguageModel.read` returns to (words, width)."""
        return self._encode(vectors=vectors, states=states)[0]

    def project(self, words: Floats) -> Encoding:
        return Encoding(words, *self._project(words=words))

    def match(self, question: Floats, passage: Encoding, features: Floats) -> Floats:
        """Start and end logits: (2, words)."""
        return self._match(**_inputs(question, passage, features))[0]

    def inspect(self, question: Floats, passage: Encoding, features: Floats) -> dict[str, Floats]:
        """The `logits` of `match`, and each tensor that `SLQAGraph` notes on the way to them."""
        inputs = _inputs(question, passage, features)
        self._inspection = self._inspection or self._load_inspection(inputs)
        names, session = self._inspection
        return dict(zip(names, session(**inputs), strict=True))

    def _load_inspection(self, inputs: dict[str, Floats]) -> tuple[list[str], Session]:
        changed = "the model's weights have changed or gone since it was loaded; load it again"

        def build(folder: Path) -> None:
            from slqa.runtime.slqa_graph import write_inspection

            try:
                names = write_inspection(self._weights(), self.settings, folder / "inspect.onnx")
                (folder / "outputs.txt").write_text(" ".join(names), "utf-8")
            except (FileNotFoundError, SafetensorError, KeyError, ValueError) as error:
                raise ModelError(changed) from error
            # The weights were read long after their hash was checked, and the cache trusts it.
            try:
                logits = read(folder)[1](**inputs)[0]
            except Exception as error:  # ONNX Runtime raises nothing narrower
                raise ModelError(changed) from error
            if not np.allclose(logits, self._match(**inputs)[0], atol=1e-3):
                raise ModelError(changed)

        def read(folder: Path) -> tuple[list[str], Session]:
            names = (folder / "outputs.txt").read_text("utf-8").split()
            return names, Session(folder / "inspect.onnx", 1)

        return graph_cache().load(digest(self.key, _INSPECTION_VERSION), build, read)


def _inputs(question: Floats, passage: Encoding, features: Floats) -> dict[str, Floats]:
    words, keys, own = passage
    return {"question": question, "passage": words, "keys": keys, "own": own, "features": features}
