"""SQuAD's exact match and F1 (Rajpurkar et al., 2016 and 2018)."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def answer_tokens(answer: str) -> list[str]:
    """An answer as the metric sees it: lower case, with no ASCII punctuation and no articles."""
    return _ARTICLES.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split()


def exact_match(prediction: str, references: Sequence[str]) -> float:
    """1 if `prediction` is one of `references`. With none, only an empty prediction is right."""
    return float(answer_tokens(prediction) in map(answer_tokens, references or [""]))


def f1(prediction: str, references: Sequence[str]) -> float:
    """The best token F1 over `references`, from 0 to 1."""
    predicted = Counter(answer_tokens(prediction))
    if not references:
        return float(not predicted)
    return max(token_f1(predicted, Counter(answer_tokens(answer))) for answer in references)


def squad_scores(results: Iterable[tuple[str | None, Sequence[str]]]) -> dict[str, float]:
    """Score a data set from each question's prediction and references, from 0 to 100.

    A prediction of None is missing, and wrong. The rules are those of the 2.0 script if any
    question has no references, and of the 1.1 script otherwise. They differ in one point: 2.0 drops
    a reference that has no tokens, such as "the" or ".".
    """
    first, has_answer, no_answer = _Sums(), _Sums(), _Sums()
    missing = 0
    for prediction, references in results:
        missing += prediction is None
        first.add(prediction, references)
        kept = [reference for reference in references if answer_tokens(reference)]
        (has_answer if references else no_answer).add(prediction, kept)
    if not first.total:
        raise ValueError("there are no questions to score")
    if not no_answer.total:
        return first.means() | {"missing": missing}
    scores = (has_answer + no_answer).means() | {"missing": missing}
    return scores | has_answer.means("has_answer_") | no_answer.means("no_answer_")


@dataclass(slots=True)
class _Sums:
    exact: float = 0.0
    overlap: float = 0.0
    total: int = 0

    def add(self, prediction: str | None, references: Sequence[str]) -> None:
        self.total += 1
        if prediction is not None:
            self.exact += exact_match(prediction, references)
            self.overlap += f1(prediction, references)

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.exact + other.exact, self.overlap + other.overlap, self.total + other.total
        )

    def means(self, prefix: str = "") -> dict[str, float]:
        if not self.total:
            return {}
        return {
            f"{prefix}exact_match": 100 * self.exact / self.total,
            f"{prefix}f1": 100 * self.overlap / self.total,
            f"{prefix}total": self.total,
        }


def token_f1(predicted: Counter[str], expected: Counter[str]) -> float:
    shared = (predicted & expected).total()
    return 2 * shared / (predicted.total() + expected.total()) if shared else 0.0
