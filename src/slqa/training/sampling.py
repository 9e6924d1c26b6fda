"""Decide which questions meet which passages at each step, from the seed and the step alone."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from slqa.reading.features import SENTENCE, manual_features
from slqa.training.corpus import Corpus
from slqa.training.negatives import NegativeSearch
from slqa.training.recipe import DataSettings, TrainingSettings
from slqa.training.schedule import Schedule

_LENGTH_JITTER = 0.08  # batches are cut from passages sorted by about their length
_NEGATIVE_CHOICES = 4


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Words `start:end` of a window."""

    window: int
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Lesson:
    """A question, its passage, and perhaps a second passage that does not answer it."""

    question: int
    passage: Excerpt
    negative: Excerpt | None = None


def whole_passages(corpus: Corpus) -> list[Lesson]:
    return [
        Lesson(number, Excerpt(q.window, 0, len(corpus.windows[q.window].traits)))
        for number, q in enumerate(corpus.questions)
    ]


class Sampler:
    """A passage's questions share a batch, so that the passage is encoded once for them all."""

    def __init__(self, corpus: Corpus, data: DataSettings, training: TrainingSettings) -> None:
        self._corpus, self._data, self._seed = corpus, data, training.seed
        self._search = NegativeSearch(corpus)
        self._whole = whole_passages(corpus)
        self._answerable = [n for n, question in enumerate(corpus.questions) if question.span]
        self._short = round(data.short_passages * len(self._answerable))
        count, size = len(self._whole) + self._short, training.batch_questions
        self._schedule = Schedule(self._arrange, count, size, training.epochs, [self._seed, 0])
        self.steps = self._schedule.steps

    def lessons(self, step: int) -> list[Lesson]:
        random = np.random.default_rng([self._seed, 1, step])
        return self._add_negatives(self._schedule.batch(step), random)

    def _arrange(self, random: np.random.Generator) -> list[Lesson]:
        again = random.permutation(self._answerable)[: self._short].tolist()
        lessons = self._whole + [Lesson(number, self._answer_sentence(number)) for number in again]
        jitter = np.exp(random.normal(0, _LENGTH_JITTER, len(self._corpus.windows))).tolist()
        lessons.sort(key=lambda lesson: len(lesson.passage) * jitter[lesson.passage.window])
        return lessons

    def _answer_sentence(self, number: int) -> Excerpt:
        question = self._corpus.questions[number]
        assert question.span is not None
        sentences = self._corpus.windows[question.window].traits[:, SENTENCE]
        start = sentences.searchsorted(sentences[question.span[0]])
        end = sentences.searchsorted(sentences[question.span[1]], "right")
        return Excerpt(question.window, int(start), int(end))

    def _add_negatives(self, batch: list[Lesson], random: np.random.Generator) -> list[Lesson]:
        """A passage's questions share one hard negative, so that it too is encoded only once."""
        groups = [list(group) for _, group in groupby(batch, lambda lesson: lesson.passage)]
        longest = max(len(lesson.passage) for lesson in batch)
        lessons = []
        for number, group in enumerate(groups):
            unrelated = groups[number - 1][0].passage
            similar: Excerpt | None = None
            for row in random.permutation(len(group)):
                lesson, chance, negative = group[row], random.random(), None
                if chance < self._data.hard_negatives:
                    negative = similar = similar or self._similar(lesson.question, longest, random)
                elif chance < self._data.hard_negatives + self._data.easy_negatives:
                    negative = unrelated
                question = self._corpus.questions[lesson.question]
                if negative and self._search.lacks_answer(question, negative.window):
                    lesson = replace(lesson, negative=negative)
                lessons.append(lesson)
        return lessons

    def _similar(self, number: int, longest: int, random: np.random.Generator) -> Excerpt | None:
        """Whole sentences around the most tempting one, no longer than the batch's passages."""
        question = self._corpus.questions[number]
        choices = self._search.similar(question, _NEGATIVE_CHOICES)
        if not choices:
            return None
        window = choices[random.integers(len(choices))]
        traits = self._corpus.windows[window].traits
        edges = np.flatnonzero(np.diff(traits[:, SENTENCE], prepend=-1, append=-1))
        tempting = int(manual_features(question.traits, traits)[:, -2].argmax())
        following = edges[edges > tempting][0]
        start = min(edges[edges >= following - longest][0], tempting)
        end = edges[edges <= start + longest][-1]
        return Excerpt(window, int(start), int(end if end > start else start + longest))
