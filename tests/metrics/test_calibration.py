import pytest

from slqa.metrics.calibration import expected_calibration_error


@pytest.mark.parametrize(
    ("scores", "right", "bins", "error"),
    [
        ([0.75] * 4, [True, True, True, False], 10, 0),
        ([0.95, 0.95, 0.95, 0.15], [1, 0, 0, 1], 10, 0.75 * (0.95 - 1 / 3) + 0.25 * 0.85),
        ([0.0, 1.0], [True, False], 10, 1),
        ([0.0, 1.0], [True, False], 1, 0),
        ([0.3, 0.25], [True, False], 10, 0.225),
    ],
)
def test_worked_examples(scores, right, bins, error):
    assert expected_calibration_error(scores, right, bins) == pytest.approx(error)


@pytest.mark.parametrize(
    ("scores", "right"), [([], []), ([0.5], [1, 0]), ([1.5], [1]), ([float("nan")], [1])]
)
def test_what_cannot_be_measured_is_refused(scores, right):
    with pytest.raises(ValueError, match="calibration needs"):
        expected_calibration_error(scores, right)
