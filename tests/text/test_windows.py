import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slqa.text.windows import plan_windows


@given(
    st.lists(st.tuples(st.integers(1, 16), st.booleans()), max_size=300),
    st.integers(32, 200),
    st.integers(0, 100),
)
def test_every_word_is_scored_once_in_a_window_that_fits(words, size, overlap):
    counts = np.array([count for count, _ in words], np.int64)
    sentences = np.cumsum([begins for _, begins in words], dtype=np.int64)
    windows = plan_windows(counts, sentences, size, overlap)
    assert [n for w in windows for n in range(w.keep_start, w.keep_end)] == list(range(len(words)))
    for window in windows:
        assert window.start <= window.keep_start < window.keep_end <= window.end
        assert counts[window.start : window.end].sum() <= size


def test_a_scored_word_has_context_on_both_sides():
    windows = plan_windows(np.ones(2000, np.int64), np.arange(2000) // 20, 384, 48)
    assert min(window.keep_start - window.start for window in windows[1:]) >= 12
    assert min(window.end - window.keep_end for window in windows[:-1]) >= 12


@given(st.integers(1, 24))
def test_scores_pass_from_one_window_to_the_next_between_sentences(length):
    windows = plan_windows(np.ones(2000, np.int64), np.arange(2000) // length, 384, 48)
    assert [window.keep_start % length for window in windows] == [0] * len(windows)
