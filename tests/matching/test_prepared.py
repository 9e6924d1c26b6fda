import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.matching.prepared import MOST_WORDS, check_text, opening, sentence_words

PIECES = ["go", " ", " ", "-LRB-", "-RRB-", "``", "''", "n't", "'s", ",", "http://a.b/", "1.5"]


@pytest.mark.parametrize(
    ("text", "most", "expected"),
    [
        ("Oslo -LRB- Norway -RRB- is cold", 2, "Oslo ("),
        ("Oslo -LRB- Norway -RRB-", 4, "Oslo -LRB- Norway -RRB-"),
        ("They do n't go", 2, "They don't"),
        (" " * 200 + "Oslo is cold", 1, " " * 200 + "Oslo"),
    ],
)
def test_an_opening_ends_with_a_whole_word(text, most, expected):
    assert opening(text, most) == expected


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.integers(1, 8))
def test_an_opening_has_no_more_words_than_asked_for(text, most):
    assert len(sentence_words(opening(text, most))) <= most


@pytest.mark.parametrize("text", ["http://a.b/-LRB-c " * 999, "x" * 200_000], ids=["links", "word"])
def test_the_longest_opening_is_never_refused(text):
    check_text(opening(text, MOST_WORDS), "the opening")
