import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from questions import write_questions
from slqa.datasets.example import Example
from slqa.errors import InputError
from slqa.jobs import predicting
from slqa.jobs.predicting import Predictor, Survey, chunks, predict_file

DIES_IN_ITS_THIRD_CHUNK = """
import os, sys
from pathlib import Path
from slqa import Reader
from slqa.jobs import predicting

predicting.CHUNK_QUESTIONS = 4
predict = predicting.Predictor.__call__
predicting.Predictor.__call__ = lambda s, c: os._exit(9) if c[0][0] == "1008" else predict(s, c)
predicting.predict_file(Path(sys.argv[1]), Path(sys.argv[2]), Reader.load(sys.argv[3]))
"""


@pytest.fixture
def paths(tmp_path):
    return tmp_path / "data.jsonl", tmp_path / "out.json"


def test_bad_rows_are_one_warning_and_the_rest_are_answered(paths, tiny_reader, caplog):
    data, output = paths
    rows = [
        ("a", "Où?", "Tromsø"),
        ("b", " ", "Oslo"),
        ("c", "why " * 600, "Oslo"),
        ("d", "Who?", ""),
        ("a", "Who?", "Bo\ud800"),
    ]
    data.write_text(json.dumps([{"id": i, "question": q, "context": c} for i, q, c in rows]))
    predict_file(data, output, tiny_reader)
    expected = {"a": "Tromsø", "b": "", "c": "", "d": "", "a#row-5": "Bo"}
    assert list(json.loads(output.read_text("ascii")).items()) == list(expected.items())
    repeated, unasked = caplog.messages
    assert "1 renamed" in repeated
    assert "empty answer: 3 ('b': " in unasked


def test_it_abstains_only_where_the_data_has_unanswerable_questions(paths, tiny_reader):
    data, _ = paths

    def threshold(rows, min_score=None):
        data.write_text("context,question,answer\nOslo,Where?,Oslo\n" + rows)
        return Survey.of(data).threshold(tiny_reader, min_score)

    assert threshold("") == threshold("Oslo,,") == threshold("Oslo,Who?,", 0) == 0
    assert threshold("Oslo,Who?,") == tiny_reader.engine.settings.min_score > 0
    assert threshold("", 0.9) == 0.9


def test_an_abstention_is_an_empty_answer(paths, tiny_reader):
    data, output = paths
    write_questions(data, 2)
    predict_file(data, output, tiny_reader, min_score=1)
    assert json.loads(output.read_text()) == {"0": "", "1": ""}


@pytest.mark.parametrize(
    ("min_score", "repeated"), [(None, ["1008"]), (1e-12, ["1000", "1004", "1008"])]
)
def test_a_killed_job_resumes_unless_its_options_changed(
    paths, tiny_model, tiny_reader, monkeypatch, min_score, repeated
):
    data, output = paths
    expected = write_questions(data, 12)
    output.write_text("the last run's")
    command = [sys.executable, "-c", DIES_IN_ITS_THIRD_CHUNK, data, output, tiny_model]
    assert subprocess.run(command).returncode == 9
    assert output.read_text() == "the last run's"

    predict, asked = Predictor.__call__, []
    monkeypatch.setattr(predicting, "CHUNK_QUESTIONS", 4)
    monkeypatch.setattr(Predictor, "__call__", lambda s, c: asked.append(c[0][0]) or predict(s, c))
    predict_file(data, output, tiny_reader, min_score=min_score)
    assert asked == repeated
    assert json.loads(output.read_text()) == expected
    assert set(data.parent.iterdir()) == {data, output}


def test_the_data_is_never_overwritten(paths, tiny_reader):
    data, _ = paths
    write_questions(data, 1)
    with pytest.raises(InputError, match="one of the inputs"):
        predict_file(data, data, tiny_reader)


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "c" * 150_000]), st.integers(1, 1500)), max_size=4
    )
)
def test_chunks_hold_every_question_in_order_and_are_bounded(runs):
    contexts = [context for context, count in runs for _ in range(count)]
    examples = (
        Example(id=str(n), question="?", context=context, answers=None, spans=(), document="")
        for n, context in enumerate(contexts)
    )
    made = [[(int(key), c) for c, asked in chunk for key, _ in asked] for chunk in chunks(examples)]
    assert [row for chunk in made for row in chunk] == list(enumerate(contexts))
    assert all(0 < len(chunk) <= 1024 for chunk in made)
