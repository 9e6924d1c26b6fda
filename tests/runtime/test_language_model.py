import shutil

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from slqa.errors import ModelError
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import find_model
from slqa.runtime.transformer import MOST_PIECES_A_WORD
from slqa.text.words import split_words
from tiny_models import write_language_model

TEXT = "Ottoline Marsh wrote it in 1932, for $1,250.50."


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


@pytest.mark.parametrize("table", [{}, {"name": "a"}, {"layers": [1], "vectors": "glove.txt"}])
def test_settings_that_name_half_a_model_are_refused(table):
    with pytest.raises(msgspec.ValidationError, match="name and layers, or vectors"):
        msgspec.convert(table, LanguageModelSettings)


def test_a_model_trained_on_windows_finds_its_bundled_files(tiny_language_model, tmp_path):
    shutil.copytree(tiny_language_model.name, tmp_path / "pretrained" / "models--encoder")
    settings = replace(tiny_language_model, name=r"C:\Users\bo\models\encoder")
    assert find_model(settings, tmp_path).keys() == settings.sha256.keys()
