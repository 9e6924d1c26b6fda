import pytest

from slqa.metrics.squad import exact_match, f1, squad_scores


def test_case_punctuation_and_articles_do_not_count():
    assert exact_match("The Blue Heron!", ["a crane", "blue  heron"]) == 1
    assert exact_match("heron", ["blue heron"]) == 0


def test_f1_is_that_of_the_best_reference():
    assert f1("blue blue heron", ["crane", "blue heron nest site"]) == pytest.approx(4 / 7)


def test_a_missing_prediction_is_wrong():
    scores = squad_scores(
        [("Oslo", ["Oslo"]), ("in Oslo now", ["Oslo"]), (None, ["Oslo"]), (None, ["."])]
    )
    assert scores == {"exact_match": 25, "f1": 37.5, "total": 4, "missing": 2}


def test_unanswerable_questions_are_scored_apart_too():
    scores = squad_scores([("Oslo", ["Oslo"]), ("", []), ("Oslo", []), (None, [])])
    assert (scores["exact_match"], scores["f1"]) == (50, 50)
    assert (scores["has_answer_f1"], scores["has_answer_total"]) == (100, 1)
    assert (scores["no_answer_f1"], scores["no_answer_total"]) == (pytest.approx(100 / 3), 3)


@pytest.mark.parametrize(
    ("references", "first", "second"),
    [(["."], (100, 0), (100, 100)), ([".", "Oslo"], (100, 0), (0, 0))],
)
def test_the_two_scripts_differ_on_a_reference_with_no_tokens(references, first, second):
    scores = squad_scores([("", references)])
    assert (scores["exact_match"], scores["f1"]) == first
    scores = squad_scores([("", references), ("", [])])
    assert (scores["has_answer_exact_match"], scores["has_answer_f1"]) == second
