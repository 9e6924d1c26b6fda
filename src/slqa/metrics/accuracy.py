"""The share of pairs that got the right label."""

from collections.abc import Iterable


def accuracy_scores(rows: Iterable[tuple[int | None, int]]) -> dict[str, float]:
    """Each row is a prediction and the right label. A missing prediction, None, is wrong."""
    right = total = missing = 0
    for predicted, expected in rows:
        total += 1
        right += predicted == expected
        missing += predicted is None
    return {"accuracy": 100 * right / max(total, 1), "total": total, "missing": missing}
