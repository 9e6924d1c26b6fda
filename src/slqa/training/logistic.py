"""Logistic regression on a handful of terms."""

from collections.abc import Sequence

import numpy as np

_STEPS = 100


def fit_logistic(
    terms: Sequence[Sequence[float]], right: Sequence[bool], prior: Sequence[float], pull: float
) -> list[float]:
    """The most likely weights, drawn toward `prior` as if by about `pull` more rows."""
    if not len(terms):
        return list(prior)
    rows, labels, centre = np.array(terms), np.array(right, float), np.array(prior)
    stiffness = np.diag(pull * np.maximum((rows**2).mean(axis=0), 1) / 4)

    def cost(weights: np.ndarray) -> float:
        log_odds, offset = rows @ weights, weights - centre
        misfit = (np.logaddexp(0, log_odds) - labels * log_odds).sum()
        return float(misfit + offset @ stiffness @ offset / 2)

    weights = centre
    for _ in range(_STEPS):  # Newton's method, with steps halved where they would overshoot
        chances = np.exp(-np.logaddexp(0, -rows @ weights))
        gradient = rows.T @ (chances - labels) + stiffness @ (weights - centre)
        step = np.linalg.solve((rows.T * chances * (1 - chances)) @ rows + stiffness, gradient)
        while cost(weights - step) > cost(weights):
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-7:
            break
    return [round(float(weight), 4) for weight in weights]
