"""Reading comprehension from distant labels: long evidence, and every mention of an alias."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from slqa.arrays import Floats
from slqa.datasets.example import Example
from slqa.datasets.triviaqa import TriviaQuestion
from slqa.metrics.triviaqa import exact_match, f1
from slqa.networks.slqa import SLQA
from slqa.reading.decoding import best_spans, span_limits
from slqa.reading.features import manual_features
from slqa.reading.prepared import prepare, prepare_question
from slqa.runtime.language_model import LanguageModel
from slqa.text.windows import Window
from slqa.text.words import Words
from slqa.training.batches import pad_texts
from slqa.training.corpus import words_of_span
from slqa.training.health import mean_readings, watching
from slqa.training.losses import mention_loss
from slqa.training.processes import Processes
from slqa.training.recipe import Recipe
from slqa.training.reinforce import reinforce_loss, seeded_draws


class Case(NamedTuple):
    """A question and the windows of its evidence, as the language model has read them."""

    example: Example
    words: Words
    question: tuple[Floats, Floats]  # word vectors and states
    windows: list[Window]
    inputs: list[tuple[Floats, Floats]]  # one a window, as are the features
    features: list[Floats]

    def quote(self, first: int, last: int) -> str:
        return self.example.context[self.words.starts[first] : self.words.ends[last]]


def read_case(example: Example, language_model: LanguageModel, recipe: Recipe) -> Case:
    question = prepare_question(example.question, language_model)
    text = prepare(example.context or ".", language_model)  # a network needs one word
    windows = text.windows(language_model, recipe.reading)
    inputs = [language_model.read(text.pieces.of_words(w.start, w.end)) for w in windows]
    features = [manual_features(question.traits, text.traits[w.start : w.end]) for w in windows]
    asked = language_model.read(question.pieces)
    return Case(example, text.words, asked, windows, inputs, features)


def run_cases(network: SLQA, cases: Sequence[Case], device: torch.device) -> Tensor:
    """(questions, 2, words) in float32. As in answering, each word is scored in one window."""
    owners = torch.tensor([row for row, case in enumerate(cases) for _ in case.windows])
    questions = pad_texts([case.question for case in cases]).to(device)
    passages = pad_texts([text for case in cases for text in case.inputs]).to(device)
    features = [torch.from_numpy(rows) for case in cases for rows in case.features]
    logits = network(
        network.encode(*questions).rows(owners.to(device)),
        network.encode(*passages),
        pad_sequence(features, batch_first=True).to(device),
    )
    pairs = iter(logits.float().mT)
    joined = [
        torch.cat(
            [next(pairs)[w.keep_start - w.start : w.keep_end - w.start] for w in case.windows]
        )
        for case in cases
    ]
    return pad_sequence(joined, batch_first=True, padding_value=torch.finfo(torch.float32).min).mT


class DistantTask:
    """No two questions share their paragraphs, so each step reads its own, and nothing is kept."""

    def __init__(
        self,
        network: SLQA,
        recipe: Recipe,
        read: Callable[[TriviaQuestion], Case],
        train: Sequence[TriviaQuestion],
        valid: Sequence[TriviaQuestion],
    ) -> None:
        self.network = network
        self._recipe, self._read, self._train, self._valid = recipe, read, train, valid
        self._size = recipe.training.batch_questions
        self._steps_an_epoch = -(-len(train) // self._size)
        self.steps = max(round(recipe.training.epochs * self._steps_an_epoch), 1)

    def loss(self, step: int, processes: Processes) -> Tensor:
        settings = self._recipe.training
        epoch, position = divmod(step, self._steps_an_epoch)
        order = np.random.default_rng([settings.seed, 0, epoch]).permutation(len(self._train))
        batch = order[position * self._size :][: self._size].tolist()
        mine = processes.share(batch)
        numbers = mine or batch[:1]  # an idle process still owes a gradient, of zero
        cases = self._cases([self._train[number] for number in numbers])
        logits = run_cases(self.network, cases, processes.device)
        mentions = torch.zeros(logits.shape, dtype=torch.bool)
        for row, case in enumerate(cases):
            for span in case.example.spans:
                mentions[row, [0, 1], list(words_of_span(case.words, *span))] = True
        losses = mention_loss(logits, mentions.to(processes.device), settings)

        def reward(row: int, span: tuple[int, int] | None) -> float:
            return f1(cases[row].quote(*span) if span else "", cases[row].example.answers or ())

        if settings.reinforce_weight:
            draws = seeded_draws(settings.seed, step, numbers)
            longest = self._recipe.reading.max_answer_words
            missed_f1 = reinforce_loss(logits, draws, reward, longest, may_abstain=False)
            losses = losses + settings.reinforce_weight * missed_f1
        return losses[: len(mine)].sum() / len(batch)

    def validate(self, processes: Processes) -> dict[str, float]:
        """Score each held-out question on all its paragraphs, whether or not they answer it."""
        mine = self._valid[processes.rank :: processes.count]
        longest = self._recipe.reading.max_answer_words
        with watching(self.network) as readings, torch.no_grad():
            for first in range(0, len(mine), self._size):
                cases = self._cases(mine[first : first + self._size])
                logits = run_cases(self.network, cases, processes.device).cpu().numpy()
                for case, row in zip(cases, logits, strict=True):
                    limits = span_limits(len(case.words), longest, np.cumsum(case.words.breaks))
                    span = next(best_spans(row[:, : len(case.words)], limits))
                    answer, aliases = case.quote(span.first, span.last), case.example.answers or ()
                    readings["exact_match"].append(100 * exact_match(answer, aliases))
                    readings["f1"].append(100 * f1(answer, aliases))
        return mean_readings(readings, processes)

    def _cases(self, questions: Sequence[TriviaQuestion]) -> list[Case]:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return list(pool.map(self._read, questions))
