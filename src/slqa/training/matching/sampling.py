"""Decide which pairs are learnt at each step, from the seed and the step alone."""

from itertools import groupby

import numpy as np

from slqa.arrays import Ints
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.recipe import PairTrainingSettings

_LENGTH_JITTER = 0.1
_BATCHES_A_POOL = 12


def like_lengths(firsts: Ints, seconds: Ints, size: int, random: np.random.Generator) -> Ints:
    """An order in which each run of `size` pairs has about one length on each side."""
    jitter = np.exp(random.normal(0, _LENGTH_JITTER, (2, len(firsts))))
    pools = (firsts * jitter[0]).argsort().argsort() // (size * _BATCHES_A_POOL)
    return np.lexsort([seconds * jitter[1], pools])


class PairSampler:
    def __init__(self, corpus: PairCorpus, settings: PairTrainingSettings, ranking: bool) -> None:
        self._corpus, self._settings, self._ranking = corpus, settings, ranking
        self._steps_an_epoch = -(-len(corpus.lessons) // settings.batch_size)
        self.steps = max(round(settings.epochs * self._steps_an_epoch), 1)
        self._planned: tuple[int, list[Ints]] = (-1, [])

    def lessons(self, step: int) -> list[Ints]:
        """The numbers of the pairs of each of the step's lessons."""
        seed, (epoch, position) = self._settings.seed, divmod(step, self._steps_an_epoch)
        if self._planned[0] != epoch:
            self._planned = epoch, self._plan(np.random.default_rng([seed, 0, epoch]))
        lessons = [self._corpus.lessons[number] for number in self._planned[1][position]]
        random = np.random.default_rng([seed, 1, step])
        return [self._thin(lesson, random) for lesson in lessons]

    def _plan(self, random: np.random.Generator) -> list[Ints]:
        corpus, size = self._corpus, self._settings.batch_size
        if self._ranking:  # queries that share candidates share a batch, which encodes them once
            runs = groupby(
                range(len(corpus.lessons)), lambda n: corpus.seconds[corpus.lessons[n]].tobytes()
            )
            sharing = [list(run) for _, run in runs]
            order = np.concatenate([sharing[n] for n in random.permutation(len(sharing))])
        else:
            lengths = corpus.lengths[corpus.firsts], corpus.lengths[corpus.seconds]
            order = like_lengths(*lengths, size, random)
        return [order[n : n + size] for n in random.permutation(self._steps_an_epoch) * size]

    def _thin(self, lesson: Ints, random: np.random.Generator) -> Ints:
        most = self._settings.most_candidates
        if len(lesson) <= most:
            return lesson
        shuffled = random.permutation(lesson)
        relevant = self._corpus.labels[shuffled] == 1
        return np.concatenate([shuffled[relevant][:most], shuffled[~relevant][:most]])
