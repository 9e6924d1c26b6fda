"""`slqa train` on a language that a tiny translator can learn."""

import gzip
import re
from itertools import permutations

import pytest
import sacrebleu

from slqa.training import loop

WORDS = {"one": "eins", "two": "zwei", "five": "fünf", "six": "sechs", "ten": "zehn", "no": "nein"}


@pytest.fixture
def train(slqa, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "plot_curve", lambda history, path: None)
    rows = list(permutations(WORDS, 4))
    training = [row for number, row in enumerate(rows) if number % 19 > 1]
    for name, some in (("train", training), ("val", rows[::19]), ("test_2016_flickr", rows[1::19])):
        (tmp_path / f"{name}.en").write_text("".join(f"{' '.join(row)}.\n" for row in some))
        german = "".join(f"{' '.join(map(WORDS.get, row))}.\r\n" for row in some)
        (tmp_path / f"{name}.de.gz").write_bytes(gzip.compress(german.encode("utf-8-sig")))

    def train(*settings):
        shared = f"data.folder={tmp_path}", "network.hidden=12", "training.validations=2"
        arguments = (f"--set={setting}" for setting in (*shared, *settings))
        return slqa("train", "multi30k", "--out", tmp_path / "out", *arguments)

    return train


def test_a_run_learns_and_reports_sacrebleus_score(train, tmp_path):
    settings = "training.epochs=20", "training.learning_rate=0.03", "training.dropout=0"
    result = train(*settings)
    made = (tmp_path / "out" / "translations.txt").read_text("utf-8").splitlines()
    references = gzip.decompress((tmp_path / "test_2016_flickr.de.gz").read_bytes())
    score = sacrebleu.corpus_bleu(made, [references.decode("utf-8-sig").splitlines()]).score
    assert score > 80 and re.search(r"([\d.]+) on test", result.out)[1] == f"{score:.1f}"
    assert (tmp_path / "out" / "alignment.png").read_bytes().startswith(b"\x89PNG")
    again = train(*settings)
    assert "Resuming" in again.err and again.out == result.out


def test_a_fixed_vector_has_no_alignment(train, tmp_path):
    assert train("network.attention=false", "training.epochs=0.4").code == 0
    assert not (tmp_path / "out" / "alignment.png").exists()


def test_a_folder_that_holds_a_model_is_left_alone(train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "weights.safetensors").touch()
    assert "holds a model" in train("training.epochs=0.4").err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["weights.safetensors"]


def test_files_that_do_not_line_up_are_named(train, tmp_path):
    (tmp_path / "val.en").write_text("one\n")
    assert "val.en has 1 lines and" in train().err
    (tmp_path / "val.en").unlink()
    assert "val.en is missing" in train().err
