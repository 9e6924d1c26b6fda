import json

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from slqa.errors import ModelError
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import with_hashes
from slqa.runtime.transformer import MOST_PIECES_A_WORD
from slqa.text.words import split_words
from tiny_models import LAYERS, write_language_model

TEXT = "Ottoline Marsh wrote it in 1932, for $1,250.50."


@pytest.mark.parametrize("model_type", ["bert", "roberta"])
def test_states_are_those_of_transformers(tmp_path, model_type):
    from transformers import AutoModel

    settings = write_language_model(tmp_path / "encoder", model_type)
    exact, rounded = (LanguageModel(settings, 1, int8=int8) for int8 in (False, True))
    pieces = exact.split(split_words(TEXT))
    original = AutoModel.from_pretrained(settings.name).eval()
    with torch.no_grad():
        layers = original(torch.tensor([[0, *pieces.ids, 2]]), output_hidden_states=True)
    words = list(zip(pieces.bounds[:-1] + 1, pieces.bounds[1:] + 1, strict=True))
    expected = [[layers.hidden_states[n][0, a:b].mean(0) for a, b in words] for n in LAYERS]

    np.testing.assert_allclose(exact.read(pieces)[1], np.array(expected), atol=5e-3)
    np.testing.assert_allclose(rounded.read(pieces)[1], np.array(expected), atol=0.1)


def test_every_word_has_a_few_pieces(tiny_language_model):
    words = split_words("\u0301 😀 " + "x9" * 500)
    counts = LanguageModel(tiny_language_model, 1).split(words).counts
    assert counts.tolist() == [1, 1, MOST_PIECES_A_WORD]


def test_a_damaged_cache_is_rebuilt(tiny_language_model, tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    first = LanguageModel(tiny_language_model, 1)
    pieces = first.split(split_words(TEXT))
    (tmp_path / "graphs" / first.key / "graph.onnx").write_bytes(b"torn")
    again = LanguageModel(tiny_language_model, 1)
    np.testing.assert_array_equal(again.read(pieces)[1], first.read(pieces)[1])


def test_a_cache_that_cannot_be_written_names_the_fix(tiny_language_model, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="set SLQA_CACHE"):
        LanguageModel(tiny_language_model, 1)


def test_files_are_checked_against_their_hashes(tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "cache"))
    settings = write_language_model(tmp_path / "encoder")
    with (tmp_path / "encoder" / "model.safetensors").open("ab") as file:
        file.write(b"!")
    with pytest.raises(ModelError, match="SHA-256 differs"):
        LanguageModel(settings, 1)


def test_a_model_that_cannot_be_run_is_named(tmp_path):
    settings = write_language_model(tmp_path / "encoder")
    with pytest.raises(ModelError, match="asks for layer 7"):
        LanguageModel(replace(settings, layers=(7,)), 1)
    (tmp_path / "encoder" / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ModelError, match="holds a gpt2 model"):
        LanguageModel(with_hashes(replace(settings, sha256={})), 1)
