"""`slqa train paper`, from ELMo's and GloVe's own files to a model that answers."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from slqa import Reader
from slqa.training.recipe import load_recipe
from tiny_elmo import write_elmo

PEOPLE = ["president", "government", "people", "state"]
NUMBERS = ["one", "two", "three"]
CONTEXT = "So the president had three years of time."


def train(slqa, folder, *settings):
    with (folder / "rows.jsonl").open("w") as file:
        for n in range(48):
            person, number = PEOPLE[n % 4], NUMBERS[n % 3]
            context = f"{'So ' * (n // 12)}The {person} had {number} years of time."
            for question, answer in (("Who had time?", person), ("How many years?", number)):
                row = {"context": context, "question": question, "answer": answer}
                print(json.dumps(row), file=file)
    settings = f"data.train={folder / 'rows.jsonl'}", "training.validations=1", *settings
    options = (part for setting in settings for part in ("--set", setting))
    return slqa("train", "paper", "--out", folder / "model", *options)


def test_the_recipe_has_the_papers_settings():
    training = load_recipe("paper").training
    assert (training.optimiser, training.learning_rate) == ("adamax", 0.002)
    assert (training.batch_questions, training.dropout) == (32, 0.4)


def test_it_learns_on_the_published_formats(slqa, data, tmp_path):
    elmo, glove = data / "elmo", data / "glove" / "glove.6B.100d.sample.txt.gz"
    inputs = f"language_model.name={elmo}", f"language_model.vectors={glove}"
    result = train(slqa, tmp_path, *inputs, "training.epochs=8")
    assert float(re.search(r"held-out questions: ([\d.]+\d)", result.out)[1]) > 90
    reader = Reader.load(tmp_path / "model")
    assert reader.answer("Who had time?", CONTEXT)[0].answer == "president"
    assert reader.answer("How many years?", CONTEXT)[0].answer == "three"


@pytest.mark.parametrize("missing", ["elmo", "glove.840B.300d.zip"])
def test_a_missing_input_is_named(slqa, tmp_path, monkeypatch, missing):
    monkeypatch.chdir(tmp_path)
    if missing != "elmo":
        write_elmo(tmp_path / "elmo")
    code, _, err = train(slqa, tmp_path)
    assert (code, err.count("\n")) == (2, 1) and f"{missing} is missing; set language_model" in err


def test_a_download_answers_elsewhere_without_pytorch(slqa, tmp_path, monkeypatch):
    write_elmo(tmp_path / "inputs" / "elmo")
    (tmp_path / "inputs" / "glove.txt").write_text("the 0.1 0.2\npresident 0.3 -0.4\n")
    monkeypatch.chdir(tmp_path / "inputs")
    sizes = "network.projection=8", "network.hidden=4", "training.epochs=1"
    assert train(slqa, tmp_path, "language_model.vectors=glove.txt", *sizes).code == 0
    monkeypatch.chdir(tmp_path)
    ask = ["ask", "Who had time?", "--context", CONTEXT, "--json", "--model"]
    (expected,) = json.loads(slqa(*ask, "model").out)["answers"]
    assert slqa("download", "copy", "--model", "model").code == 0
    shutil.rmtree("inputs")

    monkeypatch.setenv("SLQA_CACHE", "empty")
    script = "import sys; sys.modules['torch'] = None; from slqa.cli.main import main; "
    script += f"main({[*ask, 'copy']})"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert json.loads(result.stdout)["answers"] == [expected]
