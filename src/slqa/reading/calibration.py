"""Turn a candidate's evidence into the chance that it is right."""

import math
from collections.abc import Sequence

import regex

from slqa.reading.candidates import Vote
from slqa.runtime.description import Calibration

#: An answer counts as right, for calibration, from this F1 against one reference.
RIGHT_F1 = 0.5

_SYMBOLS = 2  # so few letters, as in "8 Ω", are not a text
_LATIN = regex.compile(r"\p{Latin}")
_OTHER_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


def answerable_terms(vote: Vote) -> tuple[float, float]:
    return vote.strength, 1.0


def right_terms(vote: Vote) -> tuple[float, float, float]:
    return logit(vote.share), vote.strength, 1.0


def chance(vote: Vote, calibration: Calibration) -> float:
    """A product, so that a span with no rival cannot make up for a text with no answer."""
    answerable = logistic(calibration.answerable, answerable_terms(vote))
    return answerable * logistic(calibration.right, right_terms(vote))


def in_other_script(text: str) -> bool:
    """Whether `text` is mostly in letters that an English model cannot read.

    A name or a symbol in another script, within an English sentence, is no obstacle.
    """
    if text.isascii():
        return False
    return len(_OTHER_LETTER.findall(text)) > max(len(_LATIN.findall(text)), _SYMBOLS)


def logistic(weights: Sequence[float], terms: Sequence[float]) -> float:
    log_odds = sum(weight * term for weight, term in zip(weights, terms, strict=True))
    return 1 / (1 + math.exp(-max(log_odds, -60.0)))


def logit(chance: float) -> float:
    """Bounded, since a network's certainty past one in a thousand says nothing more."""
    chance = min(max(chance, 1e-9), 0.999)
    return math.log(chance / (1 - chance))
