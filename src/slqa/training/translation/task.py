"""What the training loop needs to know about translation."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from sacrebleu.metrics.bleu import BLEU
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from slqa.networks.seq2seq import PADDING, START, EncoderDecoder
from slqa.training.matching.sampling import like_lengths
from slqa.training.processes import Processes
from slqa.training.schedule import Schedule
from slqa.training.translation.corpus import Parallel, Vocabulary, padded
from slqa.training.translation.recipe import TranslatorTrainingSettings

_SENTENCES_A_PASS = 128


def bleu(translations: Sequence[str], references: Sequence[str]) -> float:
    """sacreBLEU's defaults: cased, with its own tokenizer."""
    return float(BLEU().corpus_score(translations, [references]).score)


class TranslationTask:
    def __init__(
        self,
        network: EncoderDecoder,
        settings: TranslatorTrainingSettings,
        vocabularies: tuple[Vocabulary, Vocabulary],
        train: Parallel,
        valid: Parallel,
    ) -> None:
        self.network = network
        self._valid = valid
        self._from, self._to = vocabularies
        self._sources = self._from.encode(train.sources)
        self._targets = self._to.encode(train.targets)
        sources, targets = (np.array([*map(len, side)]) for side in (self._sources, self._targets))
        size = settings.batch_size
        arrange = partial(like_lengths, sources, targets, size)
        self._schedule = Schedule(arrange, len(sources), size, settings.epochs, [settings.seed])
        self.steps = self._schedule.steps

    def loss(self, step: int, processes: Processes) -> Tensor:
        """The mean cross-entropy of a target piece, given the right pieces before it."""
        rows = self._schedule.batch(step)
        mine = processes.share(rows)
        taken = mine or rows[:1]  # an idle process still owes a gradient, of zero
        sources = padded([self._sources[row] for row in taken], processes.device)
        targets = padded([self._targets[row] for row in taken], processes.device)
        previous = pad(targets[:, :-1], (1, 0), value=START)
        outputs = self.network.decode(self.network.encode(sources), previous).outputs
        real = targets != PADDING  # the softmax is the costly part, so padding is spared it
        total = cross_entropy(self.network.logits(outputs[real]), targets[real], reduction="sum")
        return total * bool(mine) / sum(len(self._targets[row]) for row in rows)

    def validate(self, processes: Processes) -> dict[str, float]:
        mine = self.translate(processes.share(self._valid.sources), processes.device)
        translations = [line for share in processes.gather(mine) for line in share]
        return {"bleu": bleu(translations, self._valid.targets)}

    def translate(self, sentences: Sequence[str], device: torch.device) -> list[str]:
        sources = self._from.encode(sentences)
        order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
        found: dict[int, list[int]] = {}
        for start in range(0, len(order), _SENTENCES_A_PASS):
            rows = order[start : start + _SENTENCES_A_PASS]
            batch = padded([sources[row] for row in rows], device)
            found.update(zip(rows, self.network.translate(batch), strict=True))
        return [self._to.decode(found[row]) for row in range(len(sources))]
