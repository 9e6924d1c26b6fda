"""TriviaQA's exact match and F1 (Joshi et al., 2017): SQuAD's, with punctuation as space."""

import string
from collections import Counter
from collections.abc import Iterable, Sequence

from slqa.metrics import squad

_SPACED = str.maketrans(dict.fromkeys(string.punctuation + "‘’´", " "))


def answer_tokens(answer: str) -> list[str]:
    return squad.answer_tokens(answer.translate(_SPACED))


def exact_match(prediction: str, aliases: Sequence[str]) -> float:
    return float(answer_tokens(prediction) in map(answer_tokens, aliases))


def f1(prediction: str, aliases: Sequence[str]) -> float:
    """The best token F1 over `aliases`, from 0 to 1."""
    predicted = Counter(answer_tokens(prediction))
    scores = (squad.token_f1(predicted, Counter(answer_tokens(alias))) for alias in aliases)
    return max(scores, default=0.0)


def triviaqa_scores(results: Iterable[tuple[str | None, Sequence[str]]]) -> dict[str, float]:
    """Score each question's prediction and aliases, from 0 to 100. None is missing, and wrong."""
    exact = overlap = 0.0
    total = missing = 0
    for prediction, aliases in results:
        total += 1
        if prediction is None:
            missing += 1
        else:
            exact += exact_match(prediction, aliases)
            overlap += f1(prediction, aliases)
    means = {"exact_match": 100 * exact / total, "f1": 100 * overlap / total}
    return means | {"total": total, "missing": missing}
