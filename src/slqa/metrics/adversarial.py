"""Adversarial SQuAD's worst-variant scores (Jia and Liang, 2017)."""

import re
from collections.abc import Sequence

from slqa.metrics.squad import f1, squad_scores

_ID = re.compile(r"(?P<original>[0-9a-f]{24})(?P<variant>-high-conf(?:-turk\d+)?)?")

_Result = tuple[str | None, Sequence[str]]


class Variants:
    """Collects a data set's results for as long as its ids are those of Adversarial SQuAD."""

    def __init__(self) -> None:
        self._originals: dict[str, _Result] = {}
        self._variants: dict[str, list[_Result]] = {}
        self._is_other_data = False

    def add(self, question_id: str, prediction: str | None, references: Sequence[str]) -> None:
        match = None if self._is_other_data else _ID.fullmatch(question_id)
        if match is None:
            self._is_other_data = True
        elif match["variant"]:
            self._variants.setdefault(match["original"], []).append((prediction, references))
        else:
            self._originals[question_id] = prediction, references

    def scores(self) -> dict[str, float]:
        """Each question scores as its worst variant by F1, or as itself if it has none.

        The result is empty for any other data set.
        """
        if self._is_other_data or not self._variants:
            return {}
        worst = {key: min(results, key=_f1) for key, results in self._variants.items()}
        scores = _means(self._originals | worst)
        scores["worst_of_variants"] = sum(map(len, self._variants.values()))
        return scores | (_means(self._originals, "original_") if self._originals else {})


def _f1(result: _Result) -> float:
    prediction, references = result
    return 0.0 if prediction is None else f1(prediction, references)


def _means(results: dict[str, _Result], prefix: str = "") -> dict[str, float]:
    scores = squad_scores(results.values())
    return {prefix + name: scores[name] for name in ("exact_match", "f1", "total")}
