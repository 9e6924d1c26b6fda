import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from msgspec.structs import replace

from slqa import extras
from slqa.errors import MissingExtraError, ModelError
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import with_hashes
from slqa.text.words import Words, split_words
from tiny_elmo import write_elmo

SENTENCES = ["Bo left .", f"Ana paid 5 € to {'é' * 30} and {'x' * 48} !", "Why ?", "It was the fee"]
OPTIONS, WEIGHTS = "elmo_tiny_options.json", "elmo_tiny_weights.hdf5"


def as_words(forms):
    """One sentence, split as the original's test data is."""
    count = len(forms)
    return Words(forms, np.arange(count), np.arange(count) + 1, *np.zeros((2, count), bool))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


class PlainElmo:
    """The equations, a word and a step at a time, in float64."""

    def __init__(self, options, weights):
        options = json.loads(options.read_text())
        self.cnn, self.lstm, self.w = options["char_cnn"], options["lstm"], {}
        with h5py.File(weights) as file:
            names = []
            file.visit(names.append)
            self.w = {n: np.float64(file[n]) for n in names if isinstance(file[n], h5py.Dataset)}

    def word(self, characters):
        w, length = self.w, self.cnn["max_characters_per_token"]
        ids = [258, *characters[: length - 2], 259]
        embedded = w["char_embed"][ids + [260] * (length - len(ids))]
        x = []
        for n, (span, _) in enumerate(self.cnn["filters"]):
            windows = (embedded[at : at + span] for at in range(length - span + 1))
            values = [np.tensordot(window, w[f"CNN/W_cnn_{n}"][0]) for window in windows]
            x.extend(np.max(values, axis=0) + w[f"CNN/b_cnn_{n}"])
        x = np.tanh(x) if self.cnn["activation"] == "tanh" else np.maximum(x, 0)
        for high in (f"CNN_high_{n}" for n in range(self.cnn["n_highway"])):
            gate = sigmoid(x @ w[f"{high}/W_carry"] + w[f"{high}/b_carry"])
            changed = np.maximum(x @ w[f"{high}/W_transform"] + w[f"{high}/b_transform"], 0)
            x = gate * changed + (1 - gate) * x
        return x @ w["CNN_proj/W_proj"] + w["CNN_proj/b_proj"]

    def stack(self, direction, inputs):
        layers, lstm = [inputs], self.lstm
        cell_clip, state_clip = lstm["cell_clip"] or np.inf, lstm["proj_clip"] or np.inf
        for n in range(lstm["n_layers"]):
            name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{n}/LSTMCell"
            joined, bias, projection = (self.w[f"{name}/{part}"] for part in ("W_0", "B", "W_P_0"))
            h, c, outputs = np.zeros(lstm["projection_dim"]), np.zeros(lstm["dim"]), []
            for x in layers[-1]:
                i, j, f, o = np.split(np.concatenate([x, h]) @ joined + bias, 4)
                c = np.clip(sigmoid(f + 1) * c + sigmoid(i) * np.tanh(j), -cell_clip, cell_clip)
                h = np.clip((sigmoid(o) * np.tanh(c)) @ projection, -state_clip, state_clip)
                outputs.append(h + x if n and lstm["use_skip_connections"] else h)
            layers.append(outputs)
        return np.array(layers)

    def sentence(self, forms):
        words = [self.word(ids) for ids in ([256], *(form.encode() for form in forms), [257])]
        both = self.stack(0, words), self.stack(1, words[::-1])[:, ::-1]
        return np.concatenate(both, axis=2)[:, 1:-1]


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5)
    print(f"largest difference: {np.abs(ours - theirs).max():.1e}")


@pytest.fixture(scope="module")
def elmo(tmp_path_factory):
    return write_elmo(tmp_path_factory.mktemp("tiny") / "elmo")


@pytest.fixture(scope="module")
def published(data):
    return LanguageModel(LanguageModelSettings(name=str(data / "elmo"), layers=(0, 1, 2)), 1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"activation": "tanh", "characters": 13, "use_skip_connections": False},
        {"cell_clip": None, "proj_clip": None},
    ],
)
def test_each_sentence_follows_the_equations(tmp_path, options):
    model = LanguageModel(write_elmo(tmp_path / "elmo", **options), 1)
    plain = PlainElmo(tmp_path / "elmo" / OPTIONS, tmp_path / "elmo" / WEIGHTS)
    expected = np.concatenate([plain.sentence(text.split()) for text in SENTENCES], axis=1)
    vectors, states = model.read(model.split(split_words(" ".join(SENTENCES))))
    assert model.shape == (3, 3, 6)
    assert_close(states, expected)
    assert_close(vectors, expected[0, :, :3])


def test_the_word_layer_is_the_originals(data, published):
    forms = (data / "elmo" / "vocab_test.txt").read_text("utf-8").split()
    with h5py.File(data / "elmo" / "elmo_token_embeddings.hdf5") as file:
        expected = file["embedding"][:]
    # In the original's vocabulary these name the markers. In a user's text they are only text.
    words = [n for n, form in enumerate(forms) if form not in ("<S>", "</S>")]
    assert_close(published.word_vectors(published.split(as_words(forms)))[words], expected[words])


@pytest.mark.parametrize("stream", range(3))
def test_the_top_layer_is_the_originals(data, published, stream):
    forms = json.loads((data / "elmo" / "sentences.json").read_bytes())[stream][0].split()
    with h5py.File(data / "elmo" / f"lm_embeddings_{stream}.hdf5") as file:
        expected = np.hstack(file["0"][:])
    states = published.read(published.split(as_words(forms)))[1]
    assert_close(states[2], expected)
    plain = PlainElmo(data / "elmo" / "options.json", data / "elmo" / "lm_weights.hdf5")
    assert_close(states[1], plain.sentence(forms)[1])  # the original's was not published


def test_a_window_is_read_as_a_text_of_its_own_whatever_came_before(elmo):
    model = LanguageModel(elmo, 1)
    alone = model.read(model.split(split_words("left. Why? It")))[1]
    whole = model.split(split_words("Bo left. Why? It was the fee"))
    model.read(whole)
    np.testing.assert_array_equal(model.read(whole.of_words(1, 6))[1], alone)
    assert [part.shape for part in model.read(model.split(split_words("")))] == [(0, 3), (3, 0, 6)]


@pytest.mark.parametrize("layers", [(0,), (1,), (2, 0)])
def test_layers_are_chosen_by_number(elmo, layers):
    every, some = LanguageModel(elmo, 1), LanguageModel(replace(elmo, layers=layers), 1)
    pieces = every.split(split_words(SENTENCES[1]))
    np.testing.assert_array_equal(some.read(pieces)[1], every.read(pieces)[1][list(layers)])


def test_only_the_first_use_needs_h5py(elmo, tmp_path, monkeypatch):
    settings = with_hashes(elmo)
    key = LanguageModel(settings, 1).key
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    assert LanguageModel(settings, 1).key == key
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    with pytest.raises(MissingExtraError, match="elmo extra"):
        LanguageModel(settings, 1)


def edit(old, new):
    return lambda folder: (folder / OPTIONS).write_text(
        (folder / OPTIONS).read_text().replace(old, new)
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is missing; set language_model.name"),
        (lambda f: (f / WEIGHTS).unlink(), "has no weights.hdf5"),
        (lambda f: os.truncate(f / WEIGHTS, 999), "is not an HDF5 file, or is cut short"),
        (lambda f: shutil.copy(f / WEIGHTS, f / "other_weights.hdf5"), "its own folder"),
        (edit('"n_highway": 2,', ""), "is not ELMo's options.*n_highway"),
        (edit('"n_highway": 2', '"n_highway": 3'), "has no CNN_high_2"),
        (edit('"dim": 5', '"dim": 6'), r"has the shape \(6, 20\), but the options give \(6, 24\)"),
        (edit('"n_layers": 2', '"n_layers": 1'), "asks for layer 2.*has layers 0 to 1"),
    ],
)
def test_a_bad_file_is_named(tmp_path, damage, message):
    settings = write_elmo(tmp_path / "elmo")
    damage(Path(settings.name))
    with pytest.raises(ModelError, match=message):
        LanguageModel(settings, 1)
