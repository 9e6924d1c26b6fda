"""A network's frozen inputs: a transformer or ELMo, GloVe's word vectors, or one of each."""

from pathlib import Path

from slqa.arrays import Floats
from slqa.runtime.cache import digest
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.encoder import Encoder, InputShape, Pieces, graph_cache
from slqa.runtime.pretrained import ELMO_WEIGHTS, with_hashes
from slqa.runtime.transformer import Transformer
from slqa.text.words import Words

__all__ = ["InputShape", "LanguageModel", "Pieces", "graph_cache"]


class LanguageModel:
    """Reads one text a call, and keeps nothing from one call to the next."""

    def __init__(
        self,
        settings: LanguageModelSettings,
        threads: int,
        home: Path | None = None,
        int8: bool = True,
    ) -> None:
        """`home` is a model folder that may hold the weights. Only a transformer has `int8`."""
        parts = _open_parts(with_hashes(settings), threads, home, int8)
        self._states, self._vectors = parts[0], parts[-1]
        #: Differs whenever what `read` returns would.
        self.key = digest(*(part.key for part in parts)) if parts[1:] else parts[0].key
        self.shape = self._states.shape._replace(vector_width=self._vectors.shape.vector_width)
        #: The longest text that `read` takes.
        self.most_pieces = self._states.most_pieces

    def split(self, words: Words) -> Pieces:
        """Every word gets at least one piece, and no piece straddles two words."""
        pieces = self._states.split(words)
        if self._vectors is self._states:
            return pieces
        return Pieces(pieces.ids, pieces.bounds, self._vectors.split(words).ids)

    def word_vectors(self, pieces: Pieces) -> Floats:
        """Each word's vector, whatever its context: (words, width)."""
        return self._vectors.word_vectors(pieces)

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]:
        """Word vectors (words, width), and the chosen layers' states (layers, words, width)."""
        vectors, states = self._states.read(pieces)
        return vectors if self._vectors is self._states else self.word_vectors(pieces), states


def _open_parts(
    settings: LanguageModelSettings, threads: int, home: Path | None, int8: bool
) -> list[Encoder]:
    """The language model and then the word vectors, of which one may be missing."""
    parts: list[Encoder] = []
    if ELMO_WEIGHTS in settings.sha256:
        from slqa.runtime.elmo import Elmo

        parts.append(Elmo(settings, threads, home))
    elif settings.name:
        parts.append(Transformer(settings, threads, home, int8))
    if settings.vectors:
        from slqa.runtime.glove import Glove

        parts.append(Glove(settings, home))
    return parts
