"""What the training loop needs to know about reading comprehension."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from slqa.metrics.squad import exact_match, f1
from slqa.networks.slqa import SLQA
from slqa.reading.decoding import best_spans, span_limits
from slqa.training.batches import Batch, Collator
from slqa.training.health import mean_readings, watching
from slqa.training.losses import span_loss
from slqa.training.processes import Processes
from slqa.training.recipe import Recipe
from slqa.training.reinforce import reinforce_loss, seeded_draws
from slqa.training.sampling import Lesson, Sampler, whole_passages


def run_batch(network: SLQA, batch: Batch) -> Tensor:
    """Logits for each pair, in float32, encoding each distinct text once."""
    questions = network.encode(*batch.questions).rows(batch.question_rows)
    passages = network.encode(*batch.passages).rows(batch.passage_rows)
    logits: Tensor = network(questions, passages, batch.features)
    return logits.float()


class ReadingTask:
    def __init__(self, network: SLQA, recipe: Recipe, train: Collator, valid: Collator) -> None:
        self.network = network
        self._recipe, self._train, self._valid = recipe, train, valid
        self._sampler = Sampler(train.corpus, recipe.data, recipe.training)
        self.steps = self._sampler.steps
        self._may_abstain = any(not question.answers for question in train.corpus.questions)

    def loss(self, step: int, processes: Processes) -> Tensor:
        lessons = self._sampler.lessons(step)
        mine = processes.share(lessons)
        read = mine or lessons[:1]  # an idle process still owes a gradient, of zero
        batch, settings = self._train(read).to(processes.device), self._recipe.training
        logits = run_batch(self.network, batch)
        losses = span_loss(logits, batch.question_rows, batch.spans, settings)
        if settings.reinforce_weight:
            missed_f1 = self._reinforce(logits[: len(read)], read, step)
            losses = losses + settings.reinforce_weight * missed_f1
        return losses[: len(mine)].sum() / len(lessons)

    def _reinforce(self, logits: Tensor, lessons: Sequence[Lesson], step: int) -> Tensor:
        corpus, seed = self._train.corpus, self._recipe.training.seed

        def reward(row: int, span: tuple[int, int] | None) -> float:
            passage = lessons[row].passage
            window = corpus.windows[passage.window]
            answer = window.quote(passage.start + span[0], passage.start + span[1]) if span else ""
            return f1(answer, corpus.questions[lessons[row].question].answers)

        draws = seeded_draws(seed, step, (lesson.question for lesson in lessons))
        longest = self._recipe.reading.max_answer_words
        return reinforce_loss(logits, draws, reward, longest, self._may_abstain)

    def validate(self, processes: Processes) -> dict[str, float]:
        """Score each held-out question on its own window."""
        corpus, size = self._valid.corpus, self._recipe.training.batch_questions
        lessons = sorted(whole_passages(corpus), key=lambda lesson: len(lesson.passage))
        batches = [lessons[first : first + size] for first in range(0, len(lessons), size)]
        may_abstain = any(not question.answers for question in corpus.questions)
        with watching(self.network) as readings, torch.no_grad():
            for batch in batches[processes.rank :: processes.count]:
                logits = run_batch(self.network, self._valid(batch).to(processes.device))
                for lesson, row in zip(batch, logits.cpu().numpy(), strict=False):
                    question = corpus.questions[lesson.question]
                    words = np.ascontiguousarray(row[:, : len(lesson.passage)])
                    limits = span_limits(len(lesson.passage), self._recipe.reading.max_answer_words)
                    span = next(best_spans(words, limits))
                    answer = corpus.windows[question.window].quote(span.first, span.last)
                    answer = "" if may_abstain and span.logit < 0 else answer
                    readings["exact_match"].append(100 * exact_match(answer, question.answers))
                    readings["f1"].append(100 * f1(answer, question.answers))
        return mean_readings(readings, processes)
