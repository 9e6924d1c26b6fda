"""MAP and MRR, as `trec_eval` computes them, except that ties count against the model.

TREC-QA lists right answers first, so under a stable sort a model that scores all alike is perfect.
"""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TypeAlias

#: A candidate's score, or None if it was given none, and whether it is relevant.
Judged: TypeAlias = tuple[float | None, bool]


def ranking_scores(queries: Iterable[Sequence[Judged]]) -> dict[str, float]:
    """Means over the `total` queries that have a relevant candidate. `missing` ones score 0."""
    answerable = [query for query in queries if any(relevant for _, relevant in query)]
    return {
        "map": fmean(list(map(average_precision, answerable)) or [0.0]),
        "mrr": fmean(list(map(reciprocal_rank, answerable)) or [0.0]),
        "total": len(answerable),
        "missing": sum(all(score is None for score, _ in query) for query in answerable),
    }


def average_precision(query: Sequence[Judged]) -> float:
    precisions = (found / rank for found, rank in enumerate(_relevant_ranks(query), 1))
    return sum(precisions) / sum(relevant for _, relevant in query)


def reciprocal_rank(query: Sequence[Judged]) -> float:
    return next((1 / rank for rank in _relevant_ranks(query)), 0.0)


def _relevant_ranks(query: Sequence[Judged]) -> list[int]:
    ordered = sorted((-score, relevant) for score, relevant in query if score is not None)
    return [rank for rank, (_, relevant) in enumerate(ordered, 1) if relevant]
