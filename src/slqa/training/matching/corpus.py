"""Lessons as a network trains on them: each distinct text once, with its frozen states."""

import logging
from collections.abc import Sequence

import numpy as np
import torch

from slqa.arrays import Bools, Ints
from slqa.matching.prepared import sentence_words, spell
from slqa.networks.word_inputs import Sentences
from slqa.progress import track
from slqa.runtime.cores import usable_cores
from slqa.runtime.language_model import LanguageModel, Pieces
from slqa.runtime.matcher_description import MatcherSettings
from slqa.training.matching.lessons import Lesson
from slqa.training.states import States, cached_states

logger = logging.getLogger(__name__)


class PairCorpus:
    """`firsts`, `seconds` and `labels` have an entry a pair. The first two are numbers of texts."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        language_model: LanguageModel,
        settings: MatcherSettings,
        most_words: int,
    ) -> None:
        texts: dict[str, int] = {}
        table = [
            (texts.setdefault(first, len(texts)), texts.setdefault(second, len(texts)), label)
            for lesson in lessons
            for first, second, label in lesson
        ]
        self.firsts, self.seconds, self.labels = np.array(table, np.int64).T
        ends = np.cumsum([len(lesson) for lesson in lessons])
        #: The numbers of each lesson's pairs.
        self.lessons: list[Ints] = np.split(np.arange(len(table)), ends[:-1])

        self._model, self._settings = language_model, settings
        self._pieces: list[Pieces] = []
        self._words: list[Ints] = []  # rows of `_spellings`
        self._split(list(texts), most_words)
        self.lengths = np.array(list(map(len, self._words)))
        self.states: list[States] = []
        if settings.language_model:
            self.states = cached_states(self._pieces, language_model, usable_cores(), "Reading")

    def sentences(self, numbers: Ints, device: torch.device) -> Sentences:
        lengths, shape = self.lengths[numbers], self._model.shape
        count, longest = len(numbers), int(lengths.max())
        width = shape.vector_width if self._settings.word_vectors else 0
        layers = shape.layers if self.states else 0
        vectors = np.zeros((count, longest, width), np.float32)
        states = np.zeros((count, layers, longest, shape.state_width), np.float16)
        words = np.zeros((count, longest), np.int64)
        for row, (number, length) in enumerate(
            zip(numbers.tolist(), lengths.tolist(), strict=True)
        ):
            words[row, :length] = self._words[number]
            if width:
                vectors[row, :length] = self._model.word_vectors(self._pieces[number])
            if layers:
                states[row, :, :length] = self.states[number]
        distinct, spelt = np.unique(words, return_inverse=True)
        spellings = self._spellings[distinct].astype(np.int64)
        arrays = vectors, states, spellings, spelt.reshape(words.shape), padding_mask(lengths)
        texts = Sentences(*(torch.from_numpy(array).to(device) for array in arrays))
        return texts._replace(states=texts.states.float())

    def _split(self, texts: list[str], most_words: int) -> None:
        forms: dict[str, int] = {}
        cut = 0
        for text in track(texts, "Splitting", len(texts)):
            words = sentence_words(text)
            pieces = self._model.split(words)
            fitting = int(pieces.bounds.searchsorted(self._model.most_pieces, "right")) - 1
            length = min(fitting, most_words)
            cut += length < len(words)
            self._pieces.append(pieces.of_words(0, length) if length < len(words) else pieces)
            rows = [forms.setdefault(form, len(forms)) for form in words.forms[:length]]
            self._words.append(np.array(rows))
        self._spellings = spell(list(forms))
        if cut:
            logger.warning(
                "Texts cut short, at data.most_words or the language model's limit: %d of %d.",
                *(cut, len(texts)),
            )


def padding_mask(lengths: Ints) -> Bools:
    keep: Bools = np.arange(lengths.max()) < lengths[:, None]
    return keep
