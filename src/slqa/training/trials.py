"""Try a finished reader on held-out questions, by the path that users' questions take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

import numpy as np

from slqa.metrics import squad, triviaqa
from slqa.progress import track
from slqa.reading.calibration import RIGHT_F1, answerable_terms, chance, right_terms
from slqa.reading.candidates import Vote, find_candidates
from slqa.reading.engine import Engine
from slqa.reading.passage import Passage
from slqa.reading.recent import RecentPassages
from slqa.runtime.description import Calibration
from slqa.training.corpus import Corpus
from slqa.training.logistic import fit_logistic
from slqa.training.negatives import NegativeSearch

# How often a question is also tried on texts that lack its answer. With the trial on its own
# context, these set the mix of cases that a score is calibrated for.
_SIMILAR, _UNRELATED, _AMONG_OTHERS = 0.25, 0.15, 0.2
_OTHERS = 4
_PRIOR_ROWS = 5.0


@dataclass(frozen=True, slots=True)
class Trial:
    vote: Vote  # for the best candidate
    answer: str
    references: tuple[str, ...]
    own_context: bool  # whether the question met its own context, and that alone
    distant: bool = False  # whether the references are TriviaQA's aliases

    def f1(self, answer: str) -> float:
        return (triviaqa.f1 if self.distant else squad.f1)(answer, self.references)

    def is_right(self) -> bool:
        """Against one person's reference. Aliases are all one answer."""
        score = self.f1(self.answer) if self.distant else squad.f1(self.answer, self.references[:1])
        return score >= RIGHT_F1


def run_trials(engine: Engine, corpus: Corpus, distractors: bool = True) -> list[Trial]:
    search, recent = NegativeSearch(corpus), RecentPassages(200_000)

    def encoded(text: str) -> Passage:
        recent.put(text, passage := recent.get(text) or engine.encode(text))
        return passage

    def try_question(number: int) -> list[Trial]:
        row, random = corpus.questions[number], np.random.default_rng(number)
        own, question = corpus.windows[row.window].context, engine.question(row.text)

        def others(windows: Sequence[int]) -> list[str]:
            """Other windows of a long context are read with it, so they are not set against it."""
            apart = (corpus.windows[w] for w in windows if search.lacks_answer(row, w))
            return [window.quote(0, -1) for window in apart if window.context != own]

        cases = [[own]]
        if distractors:
            similar = others(search.similar(row, _OTHERS))
            unrelated = others([int(random.integers(len(corpus.windows)))])
            options = (similar[:1], _SIMILAR), (unrelated, _UNRELATED)
            cases += [texts for texts, share in options if random.random() < share and texts]
            cases += [[own, *similar]] if random.random() < _AMONG_OTHERS and similar else []
        trials = []
        for texts in cases:
            readings = [engine.read(question, encoded(text)) for text in texts]
            best = next(find_candidates(readings, engine.settings.max_answer_words))
            reading, first, last = best.places[0]
            answer = readings[reading].layout.quote(first, last)
            references = row.answers if own in texts else ()
            trials.append(Trial(best.votes[0], answer, references, texts == [own], row.distant))
        return trials

    count = len(corpus.questions)
    chunks = [range(first, min(first + 50, count)) for first in range(0, count, 50)]
    tried = (engine.side_by_side(try_question, chunk) for chunk in chunks)
    by_question = track(chain.from_iterable(tried), "Trying held-out questions", count)
    return list(chain.from_iterable(by_question))


def calibrate(trials: Sequence[Trial], prior: Calibration) -> Calibration:
    """Few trials leave the result near `prior`."""
    terms = [answerable_terms(trial.vote) for trial in trials]
    held = [bool(trial.references) for trial in trials]
    strength, bias = fit_logistic(terms, held, prior.answerable, _PRIOR_ROWS)
    answered = [trial for trial in trials if trial.references]
    right = [trial.is_right() for trial in answered]
    evidence = [right_terms(trial.vote) for trial in answered]
    first, second, third = fit_logistic(evidence, right, prior.right, _PRIOR_ROWS)
    return Calibration(answerable=(strength, bias), right=(first, second, third))


def mean_f1(trials: Sequence[Trial], calibration: Calibration, min_score: float) -> float:
    """On each question's own context. The reader abstains only where some have no answer."""
    own = [trial for trial in trials if trial.own_context]
    floor = 0 if all(trial.references for trial in own) else min_score
    answers = (t.answer if chance(t.vote, calibration) >= floor else "" for t in own)
    return 100 * fmean(t.f1(answer) for answer, t in zip(answers, own, strict=True))
