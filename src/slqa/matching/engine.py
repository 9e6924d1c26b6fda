"""From pairs of texts to a network's outputs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np

from slqa.arrays import Floats
from slqa.errors import ModelError, SlqaError
from slqa.matching.prepared import sentence_words, spell
from slqa.matching.results import Inspection, Sentence
from slqa.runtime.cache import digest
from slqa.runtime.cores import side_by_side
from slqa.runtime.folder import DESCRIPTION, MatcherFolder
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.matcher_network import MatcherSessions
from slqa.text.sentences import number_sentences
from slqa.text.windows import plan_windows
from slqa.text.words import Words

T = TypeVar("T")
R = TypeVar("R")

Text: TypeAlias = str | Sentence

_SIZE_STEP = 6  # a text is padded by its own length alone, and batched only with its like
_CELLS_A_BATCH = 50_000  # seconds × their words × the first's words
_CHARACTERS_A_PASS = 100_000  # bounds the encodings that are held at once
_OVERLAP_WORDS = 48


def text_of(text: Text) -> str:
    return text.text if isinstance(text, Sentence) else text


class MatchingEngine:
    """The language model reads one text a call, and the network mixes no rows of a batch."""

    def __init__(self, folder: MatcherFolder, threads: int) -> None:
        description = folder.description
        self._settings, self._threads = description.network, threads
        self._language_model = LanguageModel(description.language_model, 1, folder.path)
        outputs = 1 if description.task == "rank" else len(description.labels)
        try:
            self._network = MatcherSessions(folder)
            #: Differs whenever the encoding of some text would.
            self.key = digest(self._language_model.key, self._network.key)
            self.outputs([("a", "a")]).reshape(outputs)
        except (SlqaError, MemoryError, OSError):
            raise
        except Exception as error:  # ONNX Runtime raises nothing narrower
            raise ModelError(
                f"{folder.path / DESCRIPTION} does not describe its weights; "
                "copy, download or train the model again"
            ) from error

    def encode(self, text: Text, first: bool = False) -> Sentence:
        """Another model's encoding means nothing to this one, but its text can be read again."""
        either_side = self._settings.model == "bimpm"
        if isinstance(text, Sentence) and text.model == self.key and (either_side or not first):
            return text
        words = sentence_words(text_of(text))
        spellings = spell(words.forms).astype(np.float32)
        parts = self._network.encode(*self._read(words), spellings, first)
        rows = np.arange(len(words) + -len(words) % _SIZE_STEP)
        padded = [part.take(rows, axis=0, mode="clip") for part in parts]
        return Sentence(text_of(text), len(words), padded, self.key)

    def outputs(self, pairs: Sequence[tuple[Text, Text]]) -> Floats:
        """(pairs, outputs), for at least one pair."""
        sizes = np.cumsum([sum(len(text_of(text)) for text in pair) for pair in pairs])
        cuts = (np.flatnonzero(np.diff(sizes // _CHARACTERS_A_PASS)) + 1).tolist()
        edges = pairwise([0, *cuts, len(pairs)])
        return np.concatenate([self._pass(pairs[start:end]) for start, end in edges])

    def inspect(self, first: str, second: str) -> Inspection:
        """What the graph that scores this pair attended to."""
        encoded = self.encode(second)
        _, *attention = self._match(self.encode(first, first=True), [encoded])
        shown = np.concatenate(attention)[..., : encoded.length]
        if self._settings.model == "bimpm":
            return Inspection(alignments=shown, weights=None)
        return Inspection(alignments=None, weights=shown[0, 0])

    def side_by_side(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        return side_by_side(work, items, self._threads)

    def _pass(self, pairs: Sequence[tuple[Text, Text]]) -> Floats:
        firsts = self._encode_distinct([first for first, _ in pairs], first=True)
        seconds = self._encode_distinct([second for _, second in pairs], first=False)
        encoded = list(zip(firsts, seconds, strict=True))
        batches = list(_batches(list(dict.fromkeys(encoded))))
        results = self.side_by_side(lambda batch: self._match(*batch)[0], batches)
        found = {
            (first, second): row
            for (first, some), rows in zip(batches, results, strict=True)
            for second, row in zip(some, rows, strict=True)
        }
        return np.stack([found[pair] for pair in encoded])

    def _encode_distinct(self, texts: list[Text], first: bool) -> list[Sentence]:
        distinct = list({text_of(text): text for text in texts}.values())
        if all(isinstance(text, Sentence) and text.model == self.key for text in distinct):
            encoded = [self.encode(text, first) for text in distinct]  # not worth a thread
        else:
            encoded = self.side_by_side(lambda text: self.encode(text, first), distinct)
        by_text = {sentence.text: sentence for sentence in encoded}
        return [by_text[text_of(text)] for text in texts]

    def _match(self, first: Sentence, seconds: list[Sentence]) -> list[Floats]:
        return self._network.match(
            [part[: first.length] for part in first.parts],
            [second.parts for second in seconds],
            [second.length for second in seconds],
        )

    def _read(self, words: Words) -> tuple[Floats, Floats]:
        """Vectors and states. A text too long for the language model is read in windows."""
        model = self._language_model
        pieces = model.split(words)
        if not self._settings.language_model:
            return model.word_vectors(pieces), np.empty((0, len(words), 0), np.float32)
        if len(pieces.ids) <= model.most_pieces:
            return model.read(pieces)
        sentences, kept = number_sentences(words), []
        for window in plan_windows(pieces.counts, sentences, model.most_pieces, _OVERLAP_WORDS):
            _, states = model.read(pieces.of_words(window.start, window.end))
            kept.append(
                states[:, window.keep_start - window.start : window.keep_end - window.start]
            )
        return model.word_vectors(pieces), np.concatenate(kept, axis=1)


def _batches(pairs: list[tuple[Sentence, Sentence]]) -> Iterator[tuple[Sentence, list[Sentence]]]:
    alike: dict[tuple[Sentence, int], list[Sentence]] = defaultdict(list)
    for first, second in pairs:
        alike[first, len(second.parts[0])].append(second)
    for (first, size), seconds in alike.items():
        most = max(_CELLS_A_BATCH // (size * first.length), 1)
        for start in range(0, len(seconds), most):
            yield first, seconds[start : start + most]
