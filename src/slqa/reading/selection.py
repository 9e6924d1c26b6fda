"""Choose which candidates become answers."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real

from slqa.errors import InputError
from slqa.reading.answer import Answer, Mention
from slqa.reading.calibration import in_other_script
from slqa.reading.candidates import Candidate, Place

logger = logging.getLogger(__name__)

_UNREAD_PASSED_OVER = 32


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
        """An answer in a script that the model cannot read scores 0, and so comes last."""
        answers: list[Answer] = []
        unread: list[Answer] = []
        foreign_question = in_other_script(question)
        for candidate in candidates:
            best, *others = map(mention, candidate.places)
            place = {name: getattr(best, name) for name in Mention.__dataclass_fields__}
            answer = partial(Answer, **place, other_mentions=tuple(others))
            if foreign_question or in_other_script(best.sentence):
                if not answers and not self._warned:
                    self._warned = True
                    logger.warning("This model reads English, and met text in another script.")
                unread.append(answer(score=0.0))
            else:
                score = min(chance(candidate), answers[-1].score if answers else 1.0)
                if score < self.min_score:
                    break
                answers.append(answer(score=score))
            if len(answers) == self.top_k or len(unread) == self.top_k + _UNREAD_PASSED_OVER:
                break
        return (answers if self.min_score else answers + unread)[: self.top_k]
