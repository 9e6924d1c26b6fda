import json

import pytest

from slqa.datasets.files import read_examples
from slqa.errors import InputError
from slqa.jobs.evaluating import score_predictions, score_reader
from slqa.jobs.predicting import predict_file
from trivia_files import record, write_triviaqa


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


A, B = "a" * 24, "b" * 24


def score_ids(score, made):
    rows = "".join(f"{key},Al Bo Cy,Who?,Al\n" for key in made)
    answers = {key: answer for key, answer in made.items() if answer is not None}
    return score(f"id,context,question,answer\n{rows}", json.dumps(answers))


def test_an_adversarial_question_scores_as_its_worst_variant(score):
    made = {f"{A}-high-conf-turk0": "Al", A: "Bo", f"{A}-high-conf-turk1": "Al Bo Cy", B: "Al"}
    assert score_ids(score, made) == {
        "exact_match": 50,
        "f1": 75,
        "total": 2,
        "worst_of_variants": 2,
        "missing": 0,
        "original_exact_match": 50,
        "original_f1": 50,
        "original_total": 2,
        "all_rows_exact_match": 50,
        "all_rows_f1": 62.5,
        "all_rows_total": 4,
    }
    assert score_ids(score, made | {f"{B}-high-conf-turk0": None})["f1"] == 25


@pytest.mark.parametrize("ids", [("7", "7-1"), (A, f"{A}-2"), ("q", f"{A}-high-conf-turk0")])
def test_other_ids_with_hyphens_are_scored_row_by_row(score, ids):
    scores = score_ids(score, dict(zip(ids, ["Al", "Bo"], strict=True)))
    assert scores == {"exact_match": 50, "f1": 50, "total": 2, "missing": 0}


@pytest.mark.parametrize(("name", "variants"), [("add-sent", 2560), ("add-one-sent", 787)])
def test_adversarial_squad_is_recognised(data, tmp_path, slqa, name, variants):
    path, made = data / f"adversarial-squad/{name}.json.gz", tmp_path / "made.json"
    made.write_text(
        json.dumps({e.id: e.answers[0] * ("-" not in e.id) for e in read_examples(path)})
    )
    _, out, err = slqa("evaluate", path, "--predictions", made, "--json")
    scores = json.loads(out)
    assert (scores["total"], scores["worst_of_variants"]) == (1000, variants)
    assert scores["exact_match"] == pytest.approx(21.3)  # 213 questions have no variant
    assert scores["original_exact_match"] == 100 and "worst variant" in err


def test_the_sample_of_triviaqas_metric(data):
    """Its one question has two pages, and a right answer for one."""
    samples = data / "triviaqa/samples"
    scores = score_predictions(
        samples / "triviaqa_sample.json", samples / "sample_predictions.json"
    )
    assert scores == {"exact_match": 50, "f1": 50, "total": 2, "missing": 1}


def test_triviaqa_is_predicted_and_scored_under_its_own_keys(tmp_path, tiny_reader):
    records = [record("q", "Who?", ["o neil"], ["A.txt"], ["1/b.txt"])]
    evidence = {"wikipedia/A.txt": "O'Neil", "web/1/b.txt": "Oslo"}
    data, made = write_triviaqa(tmp_path, records, evidence, Domain="Web"), tmp_path / "made.json"
    predict_file(data, made, tiny_reader)
    assert json.loads(made.read_text()) == {"q--A.txt": "O'Neil", "q--1/b.txt": "Oslo"}
    expected = {"exact_match": 50, "f1": 50, "total": 2, "missing": 0}
    assert score_reader(data, tiny_reader) == score_predictions(data, made) == expected
