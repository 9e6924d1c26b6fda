"""How well scores estimate the chance of being right."""

import numpy as np
from numpy.typing import ArrayLike


def expected_calibration_error(scores: ArrayLike, right: ArrayLike, bins: int = 10) -> float:
    """The gap between mean score and accuracy, averaged over equal-width bins by their sizes.

    `scores` are from 0 to 1, and `right` says whether each answer was. As in Guo et al. (2017), a
    bin holds its upper edge; the first holds 0 too.
    """
    chances, outcomes = np.asarray(scores, np.float64), np.asarray(right, np.float64)
    if chances.ndim != 1 or chances.shape != outcomes.shape or not chances.size or bins < 1:
        raise ValueError(
            "calibration needs one outcome a score, a score or more, and a bin or more"
        )
    if not np.all((chances >= 0) & (chances <= 1)):
        raise ValueError("calibration needs scores from 0 to 1")
    places = np.searchsorted(np.arange(1, bins) / bins, chances)
    return float(np.abs(np.bincount(places, chances - outcomes)).sum() / chances.size)
