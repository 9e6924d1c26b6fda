"""Find passages that look as if they answer a question, and do not."""

import numpy as np

from slqa.arrays import Ints
from slqa.reading.features import CONTENT, STEM
from slqa.training.corpus import Corpus, TrainingQuestion

_K1, _B = 1.2, 0.75


class NegativeSearch:
    """BM25 over a corpus's windows: what retrieval would offer beside the right one."""

    def __init__(self, corpus: Corpus) -> None:
        self._windows = corpus.windows
        # Two leases answer "When is the rent due?" in different words, and neither is a negative.
        self._answered = {(_wording(q), q.window) for q in corpus.questions if q.span}
        counted = [np.unique(_terms(w.traits), return_counts=True) for w in corpus.windows]
        lengths = np.array([counts.sum() for _, counts in counted])
        owners = np.repeat(np.arange(len(counted)), [len(terms) for terms, _ in counted])
        terms, counts = (np.concatenate(column) for column in zip(*counted, strict=True))
        damping = _K1 * (1 - _B + _B * lengths[owners] / max(lengths.mean(), 1))
        order = terms.argsort(kind="stable")
        self._terms, self._owners = terms[order], owners[order]
        self._weights = (counts / (counts + damping))[order]

    def similar(self, question: TrainingQuestion, most: int) -> list[int]:
        """Up to `most` windows that share terms with `question` but lack its answer, best first."""
        scores = np.zeros(len(self._windows))
        for term in np.unique(_terms(question.traits)):
            first, end = self._terms.searchsorted([term, term + 1])
            rarity = np.log(1 + len(scores) / max(end - first, 1))
            scores[self._owners[first:end]] += rarity * self._weights[first:end]
        matched = np.flatnonzero(scores)
        if len(matched) > 4 * most:
            matched = matched[np.argpartition(-scores[matched], 4 * most)[: 4 * most]]
        ranked = matched[np.argsort(-scores[matched], kind="stable")].tolist()
        return [window for window in ranked if self.lacks_answer(question, window)][:most]

    def lacks_answer(self, question: TrainingQuestion, window: int) -> bool:
        if window == question.window or (_wording(question), window) in self._answered:
            return False
        text = self._windows[window].quote(0, -1).lower()
        return not any(answer.lower() in text for answer in question.answers)


def _wording(question: TrainingQuestion) -> str:
    return question.text.lower().replace("?", "").strip()


def _terms(traits: Ints) -> Ints:
    terms: Ints = traits[traits[:, CONTENT] == 1, STEM]
    return terms
