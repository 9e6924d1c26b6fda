"""Choose which candidates become answers."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real

from slqa.errors import InputError
from slqa.reading.answer import Answer, Mention
from slqa.reading.calibration import in_other_script
from slqa.reading.candidates import Candidate, Place

logger = logging.getLogger(__name__)


def check_top_k(top_k: int) -> None:
    if not isinstance(top_k, Integral) or top_k < 1:
        raise InputError(f"top_k must be a whole number from 1, not {top_k!r}")


@dataclass(slots=True)
class Selection:
    """The options of one call, which may be a whole batch."""

    top_k: int
    min_score: float
    _warned: bool = False

    def __post_init__(self) -> None:
        check_top_k(self.top_k)
        if not isinstance(self.min_score, Real) or not 0 <= self.min_score <= 1:
            raise InputError(f"min_score must be a number from 0 to 1, not {self.min_score!r}")

    def answers(
        self,
        question: str,
        candidates: Iterable[Candidate],
        chance: Callable[[Candidate], float],
        mention: Callable[[Place], Mention],
    ) -> list[Answer]:
        answers: list[Answer] = []
        for candidate in islice(candidates, min(self.top_k, 1 << 31)):
            best, *others = map(mention, candidate.places)
            score = min(chance(candidate), answers[-1].score if answers else 1.0)
            if in_other_script(question) or in_other_script(best.sentence):
                if not self._warned:
                    self._warned = True
                    logger.warning("This model reads English, and met text in another script.")
                score = 0.0
            if score < self.min_score:
                break
            place = {name: getattr(best, name) for name in Mention.__dataclass_fields__}
            answers.append(Answer(**place, score=score, other_mentions=tuple(others)))
        return answers
