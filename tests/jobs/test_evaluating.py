import json

import pytest

from slqa.errors import InputError
from slqa.jobs.evaluating import score_predictions, score_reader
from slqa.jobs.predicting import predict_file


@pytest.fixture
def score(tmp_path):
    def score(rows, predictions):
        (tmp_path / "data.csv").write_text(rows)
        (tmp_path / "made.json").write_text(predictions)
        return score_predictions(tmp_path / "data.csv", tmp_path / "made.json")

    return score


@pytest.mark.parametrize(
    ("version", "name", "exact", "f1", "missing"),
    [
        ("v1.1", "slqa-plus-ensemble", 81.948912, 88.383863, 0),
        ("v1.1", "logistic-regression", 40.141911, 50.981536, 13),
        ("v2.0", "bidaf-selfattn-elmo", 65.703697, 67.876489, 0),
    ],
)
def test_the_official_scores(data, version, name, exact, f1, missing):
    scores = score_predictions(
        data / f"squad/dev-{version}.json.gz", data / f"squad/predictions/{version}-{name}.json"
    )
    assert (round(scores["exact_match"], 6), round(scores["f1"], 6)) == (exact, f1)
    assert scores["missing"] == missing


@pytest.mark.parametrize(("made", "f1"), [({"7": "Bo"}, 50), ({"7": "Al", "7#row-2": "Bo"}, 100)])
def test_a_repeated_id_takes_its_own_prediction_or_the_shared_one(score, made, f1):
    scores = score("id,context,question,answer\n7,Al Bo,A?,Al\n7,Al Bo,B?,Bo", json.dumps(made))
    assert (scores["f1"], scores["missing"]) == (f1, 0)


def test_missing_predictions_and_labels_are_counted_aloud(score, caplog):
    row = {"context": "Al", "question": "Who?"}
    rows = [row | {"answer": "Al"}, row | {"answer": "Al"}, row]
    assert score(json.dumps(rows), '{"row-1": "Al"}')["f1"] == 50
    assert "left out of the scores: 1" in caplog.text
    assert "counted as wrong: 1 of 2" in caplog.text


def test_data_with_no_labels_cannot_be_scored(score):
    with pytest.raises(InputError, match='no question has an "answer"'):
        score("context,question\nAl,Who?", "{}")


@pytest.mark.parametrize("made", ["", '["Al"]', '{"1": ["Al"]}', '{"id": "1"}\n{"id": "2"}'])
def test_predictions_in_another_format(score, made):
    with pytest.raises(InputError, match=r"made\.json: .* one JSON object"):
        score("context,question,answer\nAl,Who?,Al", made)


def test_a_reader_scores_what_its_predictions_score(tmp_path, tiny_reader):
    data, made = tmp_path / "data.csv", tmp_path / "made.json"
    data.write_text("context,question,answer\nOslo,Where?,Oslo\nBo,Who?,Al\nBo,,Bo\nAl,Who?,Al")
    predict_file(data, made, tiny_reader)
    expected = {"exact_match": 50, "f1": 50, "total": 4, "missing": 0}
    assert score_reader(data, tiny_reader) == score_predictions(data, made) == expected
