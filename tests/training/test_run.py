"""`slqa train` from a data file to a model folder, on a task that a tiny model can learn."""

import csv
import json
import re
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.runtime.description import Calibration, ReadingSettings
from slqa.runtime.folder import open_folder
from slqa.runtime.language_model import LanguageModel
from slqa.training import courses, loop
from slqa.training.corpus import build_corpus, hold_out
from slqa.training.negatives import NegativeSearch
from slqa.training.reading_task import ReadingTask

NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
TOWNS = ["Oslo", "Rome", "Lima", "Kyiv", "Bern", "Doha", "Riga"]
EVERY_LOSS = ["--set=training.focal_weight=0.5", "--set=training.reinforce_weight=2"]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """As a user would keep them: a spreadsheet with no offsets."""
    path = tmp_path_factory.mktemp("rows") / "rows.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["context", "question", "answer"])
        for n in range(56):
            name, town, year = NAMES[n % 8], TOWNS[n % 7], str(1900 + n)
            context = f"{'So ' * (n % 3)}{name} moved to {town} in {year}. It rained."
            writer.writerow([context, f"Where did {name} move?", town])
            writer.writerow([context, f"In which year was {name} in {town}?", year])
    return path


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, rows, tiny_language_model):
    path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
    path.write_text(f"""
        language_model = {{name = {json.dumps(tiny_language_model.name)}, layers = [1, 2]}}
        network = {{projection = 16, hidden = 12}}
        data = {{train = {json.dumps(str(rows))}, held_out = 0.2, short_passages = 0.1}}
        training = {{epochs = 1, batch_questions = 15, learning_rate = 0.02, validations = 2}}
    """)
    return path


@pytest.mark.parametrize("settings", [[], ["--set=training.precision=mixed", *EVERY_LOSS]])
def test_a_run_learns_and_leaves_a_model_that_answers(slqa, recipe, tmp_path, settings):
    result = slqa("train", recipe, "--out", tmp_path, "--set", "training.epochs=12", *settings)
    assert float(re.search(r"held-out questions: ([\d.]+\d)", result.out)[1]) > 90
    assert "fusion saturation" in result.err and "co attention entropy" in result.err
    assert (tmp_path / loop.CURVE).read_bytes().startswith(b"\x89PNG")
    reader = Reader.load(tmp_path)
    assert open_folder(tmp_path).description.calibration != Calibration()
    (answer,) = reader.answer("Where did Bo move?", "Bo moved to Riga in 1977. It rained.")
    assert answer.answer == "Riga"


@pytest.mark.parametrize(
    "variant",
    [
        "fusion=concat multi_hop=false language_model=false attention=linear",
        "fusion=scalar self_matching=false bilinear_match=false manual_features=false",
    ],
)
def test_a_variant_of_the_network_trains_and_answers(slqa, recipe, tmp_path, variant):
    settings = [f"--set=network.{setting}" for setting in variant.split()]
    assert slqa("train", recipe, "--out", tmp_path, *settings).code == 0
    reader = Reader.load(tmp_path)
    assert f"fusion={open_folder(tmp_path).description.network.fusion}" in variant
    assert reader.answer("Where did Bo move?", "Bo moved to Riga.", min_score=0)


def test_a_run_that_is_killed_resumes_to_the_same_weights(slqa, recipe, tmp_path, monkeypatch):
    command = "train", recipe, *EVERY_LOSS, "--out"
    whole = slqa(*command, tmp_path / "whole")
    loss = ReadingTask.loss

    def die_at_step_five(task, step, processes):
        if step == 5:
            raise KeyboardInterrupt
        return loss(task, step, processes)

    with monkeypatch.context() as patch:
        patch.setattr(ReadingTask, "loss", die_at_step_five)
        assert slqa(*command, tmp_path / "cut").code == 130
    assert "Resuming after step 4" in slqa(*command, tmp_path / "cut").err
    for name in ("weights.safetensors", "model.json"):
        assert (tmp_path / "cut" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()

    monkeypatch.delattr(courses, "build_corpus")  # a finished run prepares no training row
    again = slqa(*command, tmp_path / "cut")
    assert "already done" in again.err and again.out.splitlines()[0] == whole.out.splitlines()[0]

    other = slqa(*command, tmp_path / "cut", "--set", "training.seed=1")
    assert other.code == 2 and "a different training.seed" in other.err


def test_two_processes_get_the_gradients_of_one(slqa, recipe, tmp_path):
    one_step = ["--set", "training.epochs=0.01", "--set", "training.dropout=0", *EVERY_LOSS]
    one_step += ["--set", "training.clip_norm=1e9"]  # clipping would hide a wrong scale
    assert slqa("train", recipe, "--out", tmp_path / "one", *one_step).code == 0
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    command = ["-m", "slqa", "train", recipe, "--out", tmp_path / "two", *one_step]
    subprocess.run([sys.executable, *torchrun.split(), *command], check=True, timeout=300)
    one, two = (load_file(tmp_path / run / loop.CHECKPOINT) for run in ("one", "two"))
    # After one step, Adam's first moment is a tenth of the gradient.
    moments = [name for name in one if name.endswith("exp_avg")]
    assert len(moments) == sum(name.startswith("network/") for name in one) - 2  # mean and spread
    assert sum(np.abs(one[name]).sum() for name in moments) > 0.1
    for name in moments:
        np.testing.assert_allclose(two[name], one[name], atol=1e-6)


def test_fine_tuning_reports_f1_before_and_after(slqa, rows, tiny_model, tmp_path):
    settings = f"start_from={tiny_model}", f"data.train={rows}", "training.learning_rate=0.03"
    result = slqa("train", "fine-tune", "--out", tmp_path, *(f"--set={s}" for s in settings))
    before, after = re.search(r"([\d.]+) before, ([\d.]+) after", result.out).groups()
    assert float(after) > float(before) + 20
    assert open_folder(tmp_path).description.reading.max_answer_words == 64


def test_the_papers_fine_tuning_keeps_the_models_settings(slqa, rows, tiny_model, tmp_path):
    settings = f"--set=start_from={tiny_model}", f"--set=data.train={rows}"
    assert "before" in slqa("train", "paper-fine-tune", "--out", tmp_path, *settings).out
    assert open_folder(tmp_path).description.reading == ReadingSettings()


def test_a_model_is_never_trained_over(slqa, recipe, tiny_model, tmp_path):
    shutil.copytree(tiny_model, tmp_path / "model")
    result = slqa("train", recipe, "--out", tmp_path / "model")
    assert result.code == 2 and "holds a model" in result.err


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.epoks=2", "unknown field `epoks`"),
        ("training.epochs=many", "training.epochs"),
        ("training.epochs=inf", "training.epochs"),
        ("training.dropout=1", "training.dropout"),
        ("training.cross_entropy_weight=0", "are all 0"),
        ("epochs", "write SECTION.KEY=VALUE"),
        ("data.train=absent.json", "absent.json is missing"),
    ],
)
def test_a_bad_setting_gets_one_line(slqa, recipe, tmp_path, setting, message):
    code, _, err = slqa("train", recipe, "--out", tmp_path, "--set", setting)
    assert code == 2 and message in err and err.count("\n") == 1


def test_no_context_is_both_trained_on_and_held_out(rows):
    training, held_out = hold_out(read_examples(rows), 0.2)
    assert len(held_out) == 22
    assert not {e.context for e in training} & {e.context for e in held_out}


def test_a_passage_that_answers_the_same_question_is_no_negative(rows, tiny_language_model):
    model = LanguageModel(tiny_language_model, 1)
    corpus = build_corpus(read_examples(rows), model, ReadingSettings())
    similar = NegativeSearch(corpus).similar(corpus.questions[0], 56)  # Where did Ana move?
    texts = [corpus.windows[window].context for window in similar]
    assert texts and not any("Ana" in text or "Oslo" in text for text in texts)
