import json
import shutil

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from slqa import ModelError, Reader
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import PRUNING, sha256_of
from slqa.runtime.pruning import read_pruning, write_pruning
from slqa.text.words import split_words
from slqa.training import loop
from slqa.training.pruning import Moments, most_useful, prune
from tiny_models import WIDTH

TEXTS = [
    " ".join("".join(random.choice(list("abcdefgh"), 4)) for _ in range(30))
    for random in map(np.random.default_rng, range(41))
]


def test_inputs_go_in_the_order_that_refitting_from_scratch_would_choose():
    torch.manual_seed(0)
    inputs = torch.randn(200, 9).double() @ torch.randn(9, 9).double()
    outputs = inputs @ torch.randn(9, 3).double()

    def error(columns):
        fitted = inputs[:, columns] @ torch.linalg.lstsq(inputs[:, columns], outputs).solution
        return (fitted - outputs).square().sum()

    kept = list(range(9))
    while len(kept) > 3:
        kept = min(([n for n in kept if n != dropped] for dropped in kept), key=error)
    assert most_useful(inputs.T @ inputs, inputs.T @ outputs, 3).tolist() == kept


def test_a_twin_and_a_constant_neuron_are_lost_at_no_cost():
    torch.manual_seed(0)
    neurons, residual = torch.randn(500, 6), torch.randn(500, 8)
    neurons[:, 4], neurons[:, 5] = 2 * neurons[:, 0], 3
    output, moments = neurons @ torch.randn(6, 8) + 1, Moments()
    for rows in (slice(300), slice(300, None)):
        moments.add(neurons[rows], (residual + output)[rows], residual[rows])
    kept, weight, bias = moments.narrow(4)
    np.testing.assert_allclose(neurons.numpy()[:, kept] @ weight.T + bias, output, atol=0.1)


def test_states_move_away_as_more_is_pruned(tiny_language_model, tmp_path):
    def states(settings):
        model = LanguageModel(settings, 1)
        return model.read(model.split(split_words(TEXTS[-1])))[1]

    whole, errors = states(tiny_language_model), []
    for neurons in (2 * WIDTH, WIDTH, 2):
        path = tmp_path / f"{neurons}.safetensors"
        write_pruning(path, prune(tiny_language_model, None, TEXTS[:-1], [neurons] * 2))
        assert [layer.weight.shape for layer in read_pruning(path)] == [(WIDTH, neurons)] * 2
        hashes = tiny_language_model.sha256 | {PRUNING: sha256_of(path)}
        narrow = states(replace(tiny_language_model, pruning=str(path), sha256=hashes))
        errors.append(np.linalg.norm(narrow - whole) / np.linalg.norm(whole))
    assert errors[0] < 0.03 and errors[0] < errors[1] < errors[2]


def test_a_pruned_model_keeps_its_pruning_wherever_it_goes(slqa, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "plot_curve", lambda history, path: None)
    rows = ({"context": text, "question": "Which?", "answer": text[:4]} for text in TEXTS[:10])
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.chdir(tmp_path)

    def train(out, start, *more):
        settings = f"start_from={start}", "data.train=rows.jsonl", "training.epochs=1", *more
        return slqa("train", "fine-tune", "--out", out, *(f"--set={s}" for s in settings))

    assert "a number a layer" in train("first", tiny_model, "pruning.neurons=[8, 8, 8]").err
    (tmp_path / "first").mkdir()  # as a run with other settings, killed early, would leave it
    write_pruning(tmp_path / "first" / PRUNING, [], "another run")
    assert train("first", tiny_model, "pruning.neurons=[8, 20]").code == 0
    assert [len(layer.kept) for layer in read_pruning(tmp_path / "first" / PRUNING)] == [8, 20]
    assert "already pruned" in train("second", "first", "pruning.neurons=[4]").err
    assert train("second", "first").code == 0
    expected = Reader.load("second").answer("Which?", TEXTS[-1], min_score=0)
    assert slqa("download", "copy", "--model", "second").code == 0
    for folder in ("first", "second"):
        shutil.rmtree(folder)
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "empty"))
    assert Reader.load("copy").answer("Which?", TEXTS[-1], min_score=0) == expected

    (tmp_path / "copy" / PRUNING).write_bytes(b"?")
    with pytest.raises(ModelError, match="SHA-256 differs"):
        Reader.load("copy")
    (tmp_path / "copy" / PRUNING).unlink()
    with pytest.raises(ModelError, match="is missing"):
        Reader.load("copy")
