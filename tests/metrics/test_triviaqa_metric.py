import pytest

from slqa.metrics.triviaqa import exact_match, f1


@pytest.mark.parametrize(
    ("prediction", "exact", "overlap"),
    [
        ("The Campbell-Bannerman", 1, 1),
        ("‘campbell_bannerman’", 1, 1),
        ("CampbellBannerman", 0, 0),
        ("Bannerman's", 0, 0.5),
        ("Sir Henry", 0, 0.8),
        ("", 0, 0),
    ],
)
def test_punctuation_parts_words(prediction, exact, overlap):
    aliases = ["campbell bannerman", "Sir Henry C."]
    assert (exact_match(prediction, aliases), f1(prediction, aliases)) == (exact, overlap)
