"""Turn lessons into padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from slqa.arrays import Floats
from slqa.reading.features import manual_features
from slqa.runtime.language_model import LanguageModel, Pieces
from slqa.training.corpus import Corpus
from slqa.training.sampling import Lesson
from slqa.training.states import States, cached_states

NO_ANSWER = -1


class Texts(NamedTuple):
    vectors: Tensor  # (texts, length, width)
    states: Tensor  # (texts, layers, length, width)
    keep: Tensor  # (texts, length)

    def to(self, device: torch.device) -> "Texts":
        return Texts(*(part.to(device) for part in self))


class Batch(NamedTuple):
    """Its pairs are each question with its own passage, in order, and then the negative pairs."""

    questions: Texts
    passages: Texts
    question_rows: Tensor  # (pairs,)
    passage_rows: Tensor  # (pairs,)
    features: Tensor  # (pairs, length, features)
    spans: Tensor  # (questions, 2): first and last word, or `NO_ANSWER`

    def to(self, device: torch.device) -> "Batch":
        questions, passages, *rest = self
        return Batch(questions.to(device), passages.to(device), *(part.to(device) for part in rest))


class Collator:
    def __init__(self, corpus: Corpus, language_model: LanguageModel, threads: int) -> None:
        self.corpus = corpus
        self._model = language_model
        windows = [window.pieces for window in corpus.windows]
        questions = [question.pieces for question in corpus.questions]
        self.window_states = cached_states(windows, language_model, threads, "Reading passages")
        self._question_states = cached_states(
            questions, language_model, threads, "Reading questions"
        )

    def __call__(self, lessons: Sequence[Lesson]) -> Batch:
        windows = self.corpus.windows
        questions = [self.corpus.questions[lesson.question] for lesson in lessons]
        pairs = [(row, lesson.passage) for row, lesson in enumerate(lessons)]
        pairs += [(row, lesson.negative) for row, lesson in enumerate(lessons) if lesson.negative]
        excerpts = list(dict.fromkeys(excerpt for _, excerpt in pairs))
        features = [
            manual_features(questions[row].traits, windows[e.window].traits[e.start : e.end])
            for row, e in pairs
        ]
        spans = [
            [word - lesson.passage.start for word in q.span] if q.span else [NO_ANSWER] * 2
            for q, lesson in zip(questions, lessons, strict=True)
        ]
        return Batch(
            self._pad(
                [question.pieces for question in questions],
                [self._question_states[lesson.question] for lesson in lessons],
            ),
            self._pad(
                [windows[e.window].pieces.of_words(e.start, e.end) for e in excerpts],
                [self.window_states[e.window][:, e.start : e.end] for e in excerpts],
            ),
            torch.tensor([row for row, _ in pairs]),
            torch.tensor([excerpts.index(excerpt) for _, excerpt in pairs]),
            pad_sequence([torch.from_numpy(rows) for rows in features], batch_first=True),
            torch.tensor(spans),
        )

    def _pad(self, texts: list[Pieces], states: list[States]) -> Texts:
        return pad_texts(list(zip(map(self._model.word_vectors, texts), states, strict=True)))


def pad_texts(texts: Sequence[tuple[Floats, States | Floats]]) -> Texts:
    """From each text's word vectors (words, width) and states (layers, words, width)."""
    by_word = [torch.from_numpy(states.copy()).transpose(0, 1) for _, states in texts]
    lengths = torch.tensor([len(vectors) for vectors, _ in texts])
    return Texts(
        pad_sequence([torch.from_numpy(vectors) for vectors, _ in texts], batch_first=True),
        pad_sequence(by_word, batch_first=True).transpose(1, 2).float(),
        torch.arange(int(lengths.max())) < lengths[:, None],
    )
