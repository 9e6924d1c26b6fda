"""What the training loop needs to know about matching."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from slqa.arrays import Floats, Ints
from slqa.metrics.accuracy import accuracy_scores
from slqa.metrics.ranking import ranking_scores
from slqa.networks.iarnn import AnswerSelector
from slqa.networks.matchers import MatcherNetwork
from slqa.networks.word_inputs import Encoded
from slqa.training.matching.batches import run_corpus, run_pairs
from slqa.training.matching.corpus import PairCorpus, padding_mask
from slqa.training.matching.losses import hinge_loss, listwise_loss, mean_over, pointwise_loss
from slqa.training.matching.recipe import MatcherRecipe
from slqa.training.matching.sampling import PairSampler
from slqa.training.processes import Processes


def corpus_scores(outputs: Floats, corpus: PairCorpus, ranking: bool) -> dict[str, float]:
    """From a network's outputs for every pair to MAP and MRR, or to accuracy."""
    if not ranking:
        rows = zip(outputs.argmax(axis=1).tolist(), corpus.labels.tolist(), strict=True)
        return {"accuracy": accuracy_scores(rows)["accuracy"]}
    judged = list(zip(outputs[:, 0].tolist(), map(bool, corpus.labels), strict=True))
    scores = ranking_scores([judged[pair] for pair in lesson] for lesson in corpus.lessons)
    return {"map": scores["map"], "mrr": scores["mrr"]}


class PairTask:
    def __init__(
        self, network: MatcherNetwork, recipe: MatcherRecipe, train: PairCorpus, valid: PairCorpus
    ) -> None:
        self.network = network
        self._settings, self._train, self._valid = recipe.training, train, valid
        self._ranking = recipe.task == "rank"
        self._sampler = PairSampler(train, recipe.training, self._ranking)
        self.steps = self._sampler.steps
        counts = np.bincount(train.labels)
        even = len(train.labels) / (np.count_nonzero(counts) * counts.clip(min=1))
        self._label_weights = even if recipe.training.balance_labels else np.ones_like(even)

    def loss(self, step: int, processes: Processes) -> Tensor:
        lessons = self._sampler.lessons(step)
        mine = processes.share(lessons)
        taken = mine or lessons[:1]  # an idle process still owes a gradient, of zero
        pairs = np.concatenate(taken)
        outputs = run_pairs(self.network, self._compare, self._train, pairs, processes.device)
        labels = self._train.labels[pairs]
        if self._ranking:
            losses = self._ranking_losses(outputs.float(), labels, taken)
        else:
            targets = torch.from_numpy(labels).to(processes.device)
            losses = cross_entropy(outputs.float(), targets, reduction="none")
            losses = losses * losses.new_tensor(self._label_weights[labels])
        return losses[: len(mine)].sum() / len(lessons)

    def validate(self, processes: Processes) -> dict[str, float]:
        outputs = run_corpus(self.network, self._compare, self._valid, processes)
        scores = corpus_scores(outputs, self._valid, self._ranking)
        if self.network.settings.model.startswith("iarnn"):  # OCCAM can drive it to nothing
            scores["mean_attention"] = float(outputs[:, 2].mean())
        return scores

    def _compare(self, first: Encoded, second: Encoded) -> Tensor:
        """Logits; or an answer selector's cosine, its penalty and its mean weight for a word."""
        if not isinstance(self.network, AnswerSelector):
            return self.network.forward(first, second)
        cosine, weights, penalty = self.network.select(first, second)
        return torch.stack([cosine, penalty, mean_over(weights, second.keep)], dim=1)

    def _ranking_losses(self, outputs: Tensor, labels: Ints, lessons: Sequence[Ints]) -> Tensor:
        given = padding_mask(np.array(list(map(len, lessons))))
        rows = given.cumsum().reshape(given.shape) - 1  # (queries, candidates)
        table = outputs[torch.from_numpy(rows).to(outputs.device)]
        right, wrong = (
            torch.from_numpy(given & (labels[rows] == label)).to(outputs.device) for label in (1, 0)
        )
        scores, settings = table[..., 0], self._settings
        if isinstance(self.network, AnswerSelector):
            penalty = settings.occam_weight * mean_over(table[..., 1], right | wrong)
            return hinge_loss(scores, right, wrong, settings.margin) + penalty
        listwise = settings.list_weight * listwise_loss(scores, right, wrong)
        return pointwise_loss(scores, right, wrong) + listwise
