import json
import subprocess
import sys

import pytest

from questions import write_questions


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_questions(tmp_path / "data.jsonl", 4, answer="1000")


def test_predict_then_evaluate(slqa, tiny_model):
    assert slqa("predict", "data.jsonl", "-o", "made.json", "--model", tiny_model, "--threads", 1)[
        :2
    ] == (0, "")
    from_file = slqa("evaluate", "data.jsonl", "--predictions", "made.json", "--json")
    from_model = slqa("evaluate", "data.jsonl", "--model", tiny_model, "--json")
    expected = {"exact_match": 25, "f1": 25, "total": 4, "missing": 0}
    assert json.loads(from_file.out) == json.loads(from_model.out) == expected


def test_evaluate_prints_four_decimals(slqa, tmp_path):
    (tmp_path / "made.json").write_text('{"0": "in 1000"}')
    code, out, err = slqa("evaluate", "data.jsonl", "--predictions", "made.json")
    assert code == 0
    assert out == "exact_match  0.0000\nf1           16.6667\ntotal        4\nmissing      3\n"
    assert "3 of 4" in err


def test_extract(slqa, tiny_model, tmp_path):
    (tmp_path / "fields.toml").write_text('rent = "What is the rent?"')
    (tmp_path / "a.txt").write_text("rent")
    outcome = slqa(
        "extract", "fields.toml", "a.txt", "-o", "out.csv", "--model", tiny_model, "--min-score", 0
    )
    assert outcome == (0, "", "")
    assert (
        (tmp_path / "out.csv")
        .read_text("utf-8-sig")
        .splitlines()[1]
        .startswith("a.txt,answered,,rent,")
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict absent.json -o out.json", "absent.json"),
        ("predict data.jsonl -o data.jsonl", "one of the inputs"),
        ("predict data.jsonl -o out.json --min-score nan", "score"),
        ("evaluate data.jsonl --predictions made.json", "leave out --model"),
        ("extract data.jsonl . -o out.csv", "not valid TOML"),
    ],
)
def test_bad_input_is_one_line(slqa, tiny_model, command, message):
    code, out, err = slqa(*command.split(), "--model", tiny_model)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_scoring_predictions_imports_no_model_and_no_cluster():
    script = (
        "import sys, slqa.cli.batch, slqa.jobs.evaluating;"
        "sys.exit(bool({'onnxruntime', 'numpy', 'distributed'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
