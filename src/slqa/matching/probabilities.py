"""From a network's outputs to the chance of each label."""

import numpy as np
from numpy.typing import NDArray

from slqa.arrays import Floats


def probabilities(outputs: Floats, calibration: tuple[float, float]) -> NDArray[np.float64]:
    """(pairs, outputs) to (pairs, labels), in double precision so that near-certainties differ."""
    logits = outputs.astype(np.float64)
    if logits.shape[1] == 1:
        slope, offset = calibration
        logits = np.hstack([np.zeros_like(logits), slope * logits + offset])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return chances
