import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from slqa.jobs.pair_evaluating import score_pair_predictions
from slqa.metrics.accuracy import accuracy_scores
from slqa.metrics.ranking import ranking_scores

candidates = st.tuples(st.sampled_from([None, -1.5, 0.0, 0.25, 1.0, 7.0]), st.booleans())


@given(st.lists(candidates, max_size=12), st.sampled_from([0.0, 3.0]))
def test_map_and_mrr_are_those_of_trec_eval(query, score):
    query = [*query, (score, True)]
    # trec_eval breaks ties by name, the last first, and so here against the model.
    names = [f"{'a' if relevant else 'z'}{n}" for n, (_, relevant) in enumerate(query)]
    judgements = {name: int(relevant) for name, (_, relevant) in zip(names, query, strict=True)}
    run = {name: score for name, (score, _) in zip(names, query, strict=True) if score is not None}
    evaluator = pytrec_eval.RelevanceEvaluator({"q": judgements}, {"map", "recip_rank"})
    expected, got = evaluator.evaluate({"q": run})["q"], ranking_scores([query])
    assert (got["map"], got["mrr"]) == pytest.approx((expected["map"], expected["recip_rank"]))


def test_ties_count_against_the_model():
    scores = ranking_scores([[(0.5, True), (0.5, False), (0.5, False)]])
    assert scores["map"] == scores["mrr"] == pytest.approx(1 / 3)


def test_a_query_with_no_answer_is_left_out_and_one_with_no_scores_is_wrong():
    scores = ranking_scores([[(1.0, True)], [(1.0, False)], [(None, True)]])
    assert scores == {"map": 0.5, "mrr": 0.5, "total": 2, "missing": 1}


def test_accuracy():
    scores = accuracy_scores([(0, 0), (1, 0), (None, 0), (2, 2)])
    assert scores == {"accuracy": 50, "total": 4, "missing": 1}


def test_the_published_scores_of_wikiqas_cnn(data):
    run = data / "wikiqa" / "WikiQA.CNN.test.rank"
    scores = score_pair_predictions(data / "wikiqa" / "WikiQA-test-filtered.ref", run)
    assert (round(scores["map"], 4), round(scores["mrr"], 4)) == (0.6190, 0.6281)
    # The table has six more questions, whose every candidate is right.
    whole = score_pair_predictions(data / "wikiqa" / "WikiQA-test.tsv", run)
    assert (scores["total"], whole["total"]) == (237, 243)
    assert whole["map"] == pytest.approx((237 * scores["map"] + 6) / 243)
