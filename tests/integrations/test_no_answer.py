from types import SimpleNamespace

from hypothesis import example, given
from hypothesis import strategies as st

from slqa.integrations.no_answer import no_answer_score

chances = st.integers(0, 100).map(lambda percent: percent / 100)


@given(chances, chances)
@example(0.35, 0.35)
@example(0.0, 0.0)
@example(1.0, 1.0)
def test_no_answer_wins_just_when_the_reader_would_abstain(best, threshold):
    score = no_answer_score([SimpleNamespace(score=best)], threshold)
    assert 0 <= score <= 1
    assert (score > best) == (best < threshold)


def test_the_score_runs_from_one_to_zero():
    assert no_answer_score([], 0.35) == 1
    scores = [no_answer_score([SimpleNamespace(score=n / 10)], 0.35) for n in range(11)]
    assert scores == sorted(set(scores), reverse=True) and (scores[0], scores[-1]) == (1, 0)
