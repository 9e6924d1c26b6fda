"""Decide which items are learnt at each step, from the seed and the step alone."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Schedule(Generic[T]):
    """Each epoch, `arrange` lines up `count` items. They are cut into batches, and those shuffled.

    So items that it puts side by side, such as those of one length, are learnt together.
    """

    def __init__(
        self,
        arrange: Callable[[np.random.Generator], list[T]],
        count: int,
        batch_size: int,
        epochs: float,
        seed: Sequence[int],
    ) -> None:
        self._arrange, self._size, self._seed = arrange, batch_size, seed
        self._steps_an_epoch = -(-count // batch_size)
        self.steps = max(round(epochs * self._steps_an_epoch), 1)
        self._epoch = -1
        self._batches: list[list[T]] = []

    def batch(self, step: int) -> list[T]:
        epoch, position = divmod(step, self._steps_an_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([*self._seed, epoch])
            items = self._arrange(random)
            starts = random.permutation(self._steps_an_epoch) * self._size
            self._epoch, self._batches = epoch, [items[n : n + self._size] for n in starts]
        return self._batches[position]
