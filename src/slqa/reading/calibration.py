"""Turn a candidate's evidence into the chance that it is right."""

import math

import regex

from slqa.reading.candidates import Candidate
from slqa.runtime.description import Calibration

#: An answer counts as right, for calibration, from this F1 against one reference.
RIGHT_F1 = 0.5

_SYMBOLS = 2  # so few letters, as in "8 Ω", are not a text
_LATIN = regex.compile(r"\p{Latin}")
_OTHER_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


def evidence(candidate: Candidate) -> tuple[float, float, float, float]:
    """The terms that the fields of `Calibration` weigh, in their order."""
    answerable = math.log(sigmoid(candidate.strength))
    return logit(candidate.share), answerable, candidate.strength, 1.0


def chance(candidate: Candidate, calibration: Calibration) -> float:
    weights = calibration.span, calibration.answerable, calibration.strength, calibration.bias
    return sigmoid(sum(w * term for w, term in zip(weights, evidence(candidate), strict=True)))


def in_other_script(text: str) -> bool:
    """Whether `text` is mostly in letters that an English model cannot read.

    A name or a symbol in another script, within an English sentence, is no obstacle.
    """
    if text.isascii():
        return False
    return len(_OTHER_LETTER.findall(text)) > max(len(_LATIN.findall(text)), _SYMBOLS)


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -60.0)))


def logit(chance: float) -> float:
    """Bounded, since a network's certainty past one in a thousand says nothing more."""
    chance = min(max(chance, 1e-9), 0.999)
    return math.log(chance / (1 - chance))
