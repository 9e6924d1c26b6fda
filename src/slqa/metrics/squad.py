"""SQuAD's exact match and F1 (Rajpurkar et al., 2016 and 2018)."""

import re
import string
from collections import Counter
from collections.abc import Sequence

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
    return max(_f1(predicted, Counter(answer_tokens(reference))) for reference in references)


def _f1(predicted: Counter[str], expected: Counter[str]) -> float:
    shared = (predicted & expected).total()
    return 2 * shared / (predicted.total() + expected.total()) if shared else 0.0
