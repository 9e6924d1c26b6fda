"""Run a network over pairs, with each distinct text encoded once and little padding."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from slqa.arrays import Floats, Ints
from slqa.networks.matchers import MatcherNetwork
from slqa.networks.word_inputs import Encoded
from slqa.training.matching.corpus import PairCorpus, padding_mask
from slqa.training.processes import Processes

#: From a batch of first texts and one of seconds to (batch, anything).
Compare: TypeAlias = Callable[[Encoded, Encoded], Tensor]

_SHORTER = 0.7  # a group of like length ends where texts are this share of its longest
_WORDS_A_CALL = 300  # about what one more call of a network costs
_PAIRS_A_PASS = 256


def run_pairs(
    network: MatcherNetwork, compare: Compare, corpus: PairCorpus, pairs: Ints, device: torch.device
) -> Tensor:
    """What `compare` gives for each of `pairs`, in their order."""
    firsts = _EncodedTexts(network, corpus, corpus.firsts[pairs], True, device)
    seconds = _EncodedTexts(network, corpus, corpus.seconds[pairs], False, device)
    groups = length_groups(seconds.lengths)
    results = torch.cat([compare(firsts.rows(group), seconds.rows(group)) for group in groups])
    return results[torch.from_numpy(np.concatenate(groups).argsort()).to(device)]


@torch.no_grad()
def run_corpus(
    network: MatcherNetwork, compare: Compare, corpus: PairCorpus, processes: Processes
) -> Floats:
    """`run_pairs` for every pair, shared among the processes."""
    order = np.arange(len(corpus.labels))
    if len(corpus.lessons) == len(order):  # lone pairs share few texts, and so can be sorted
        order = corpus.lengths[corpus.firsts].argsort(kind="stable")
    passes = [order[n : n + _PAIRS_A_PASS] for n in range(0, len(order), _PAIRS_A_PASS)]
    mine = [
        run_pairs(network, compare, corpus, pairs, processes.device).float().cpu().numpy()
        for pairs in processes.share(passes)
    ]
    results: Floats = np.concatenate([part for share in processes.gather(mine) for part in share])
    return results[order.argsort()]


def length_groups(lengths: Ints) -> list[Ints]:
    """Split positions into groups of like length, wherever the padding saved pays for a call."""
    order = np.argsort(-lengths, kind="stable")
    cuts, longest = [], int(lengths.max())
    for position, length in enumerate(lengths[order].tolist()):
        saved = (longest - length) * (len(order) - position)
        if length <= _SHORTER * longest and saved > _WORDS_A_CALL:
            cuts.append(position)
            longest = length
    return np.split(order, cuts)


class _EncodedTexts:
    """One side of a batch, as tables with a row a word, from which any group can be drawn."""

    def __init__(
        self,
        network: MatcherNetwork,
        corpus: PairCorpus,
        numbers: Ints,
        first: bool,
        device: torch.device,
    ) -> None:
        distinct, rows = np.unique(numbers, return_inverse=True)
        starts, total, encoded = np.empty_like(distinct), 0, []
        for group in length_groups(corpus.lengths[distinct]):
            parts, keep = network.encode(corpus.sentences(distinct[group], device), first)
            starts[group] = total + keep.shape[1] * np.arange(len(group))
            total += keep.numel()
            encoded.append([part.flatten(0, 1) for part in parts])
        self._tables = [torch.cat(parts) for parts in zip(*encoded, strict=True)]
        self._starts, self._device = starts[rows], device
        self.lengths = corpus.lengths[numbers]

    def rows(self, rows: Ints) -> Encoded:
        keep = padding_mask(self.lengths[rows])
        words = self._starts[rows, None] + np.arange(keep.shape[1]) * keep
        index = torch.from_numpy(words.ravel()).to(self._device)
        parts = (table.index_select(0, index).view(*keep.shape, -1) for table in self._tables)
        return Encoded(tuple(parts), torch.from_numpy(keep).to(self._device))
