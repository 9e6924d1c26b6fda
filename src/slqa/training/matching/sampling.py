"""Decide which pairs are learnt at each step, from the seed and the step alone."""

from itertools import groupby

import numpy as np

from slqa.arrays import Ints
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.recipe import PairTrainingSettings
from slqa.training.schedule import Schedule

_LENGTH_JITTER = 0.1
_BATCHES_A_POOL = 12


def like_lengths(firsts: Ints, seconds: Ints, size: int, random: np.random.Generator) -> list[int]:
    """An order in which each run of `size` pairs has about one length on each side."""
    jitter = np.exp(random.normal(0, _LENGTH_JITTER, (2, len(firsts))))
    pools = (firsts * jitter[0]).argsort().argsort() // (size * _BATCHES_A_POOL)
    return list(np.lexsort([seconds * jitter[1], pools]).tolist())


class PairSampler:
    def __init__(self, corpus: PairCorpus, settings: PairTrainingSettings, ranking: bool) -> None:
        self._corpus, self._settings, self._ranking = corpus, settings, ranking
        count, size = len(corpus.lessons), settings.batch_size
        self._schedule = Schedule(self._arrange, count, size, settings.epochs, [settings.seed, 0])
        self.steps = self._schedule.steps

    def lessons(self, step: int) -> list[Ints]:
        """The numbers of the pairs of each of the step's lessons."""
        random = np.random.default_rng([self._settings.seed, 1, step])
        return [self._thin(self._corpus.lessons[n], random) for n in self._schedule.batch(step)]

    def _arrange(self, random: np.random.Generator) -> list[int]:
        corpus = self._corpus
        if not self._ranking:
            lengths = corpus.lengths[corpus.firsts], corpus.lengths[corpus.seconds]
            return like_lengths(*lengths, self._settings.batch_size, random)
        # Queries that share candidates share a batch, which encodes them once.
        runs = groupby(
            range(len(corpus.lessons)), lambda n: corpus.seconds[corpus.lessons[n]].tobytes()
        )
        sharing = [list(run) for _, run in runs]
        return [lesson for n in random.permutation(len(sharing)) for lesson in sharing[n]]

    def _thin(self, lesson: Ints, random: np.random.Generator) -> Ints:
        most = self._settings.most_candidates
        if len(lesson) <= most:
            return lesson
        shuffled = random.permutation(lesson)
        relevant = self._corpus.labels[shuffled] == 1
        return np.concatenate([shuffled[relevant][:most], shuffled[~relevant][:most]])
