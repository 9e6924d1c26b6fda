import numpy as np
import pytest

from slqa.training.logistic import fit_logistic


def test_many_rows_give_the_weights_that_made_them():
    random = np.random.default_rng(0)
    terms = np.column_stack([random.normal(0, 3, 20_000), np.ones(20_000)])
    right = random.random(20_000) < 1 / (1 + np.exp(-terms @ [0.5, -1]))
    assert fit_logistic(terms, right, [9, 9], pull=0.1) == pytest.approx([0.5, -1], abs=0.06)


def test_a_few_rows_that_all_agree_stay_near_the_prior():
    weights = fit_logistic([[2, 1], [3, 1]], [True, True], [1, 0], pull=5)
    assert weights == pytest.approx([1, 0], abs=0.2)
