"""Each architecture against `transformers`, with a few random weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer

from slqa.errors import ModelError
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.language_model import LanguageModel
from slqa.text.words import split_words

TEXT = "Ottoline Marsh wrote it in 1932, for $1,250.50. " * 5  # past MPNet's last bucket
LAYERS = (0, 1, 2)


@pytest.fixture
def folder(tmp_path, tiny_language_model):
    return Path(shutil.copytree(tiny_language_model.name, tmp_path / "encoder"))


def load(folder, int8=False):
    return LanguageModel(LanguageModelSettings(name=str(folder), layers=LAYERS), 1, int8=int8)


def write_encoder(folder, model_type, dtype, changes):
    """Save it under a task's head. Returns the bare encoder, with the weights as saved."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"hidden_dim" if model_type == "distilbert" else "intermediate_size": 32}
    pieces = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab_size()
    config = transformers.AutoConfig.for_model(model_type, vocab_size=pieces, **sizes, **changes)
    torch.manual_seed(0)
    model = transformers.AutoModelForQuestionAnswering.from_config(config).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.normal_(name.lower().endswith("norm.weight"), 0.3)
        weight.copy_(weight.half())  # as slqa keeps the embeddings
    model.to(dtype).save_pretrained(folder)
    return model.float().base_model.eval()


@pytest.mark.parametrize(
    ("model_type", "dtype", "changes"),
    [
        ("bert", torch.float32, {}),
        ("bert", torch.float16, {"hidden_act": "relu"}),
        ("bert", torch.bfloat16, {"hidden_act": "gelu_new"}),
        ("roberta", torch.float32, {"hidden_act": "gelu_pytorch_tanh"}),
        ("xlm-roberta", torch.float32, {"hidden_act": "quick_gelu"}),
        ("camembert", torch.float32, {"layer_norm_eps": 0.01}),
        ("distilbert", torch.float32, {"activation": "relu", "sinusoidal_pos_embds": True}),
        ("electra", torch.float32, {"embedding_size": 8}),
        ("electra", torch.float32, {"embedding_size": 16}),
        ("mpnet", torch.float32, {}),
    ],
    ids=str,
)
def test_states_are_those_of_transformers(folder, model_type, dtype, changes):
    original = write_encoder(folder, model_type, dtype, changes)
    exact, rounded = load(folder), load(folder, int8=True)
    pieces = exact.split(split_words(TEXT))
    layers = original(torch.tensor([[0, *pieces.ids, 2]]), output_hidden_states=True).hidden_states
    words = list(zip(pieces.bounds[:-1] + 1, pieces.bounds[1:] + 1, strict=True))
    expected = np.array([[layers[n][0, a:b].mean(0) for a, b in words] for n in LAYERS])

    assert exact.shape == (changes.get("embedding_size", 16), 3, 16)
    np.testing.assert_allclose(exact.read(pieces)[1], expected, rtol=0, atol=2e-5)
    assert np.abs(rounded.read(pieces)[1] - expected).mean() < 0.03
    longest = exact.split(split_words("a " * exact.most_pieces))
    assert exact.read(longest)[1].shape == (3, exact.most_pieces, 16)


@pytest.mark.parametrize("casing", [None, {"do_lower_case": False}])
def test_a_vocabulary_file_stands_in_for_a_tokenizer(folder, casing):
    numbers = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(numbers, key=numbers.get)), newline="\r\n")
    (folder / "tokenizer.json").unlink()
    if casing:
        (folder / "tokenizer_config.json").write_text(json.dumps(casing))
    text = f"{TEXT} Café"
    expected = transformers.AutoTokenizer.from_pretrained(folder)(text).input_ids
    assert [0, *load(folder).split(split_words(text)).ids, 2] == expected


def configure(**changes):
    def change(folder):
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (configure(model_type="gpt2"), "holds a gpt2 model that slqa cannot run.*distilbert"),
        (configure(hidden_act="swish"), "hidden_act = swish"),
        (configure(position_embedding_type="relative_key"), "type = relative_key"),
        (configure(is_decoder=True), "is_decoder = True"),
        (configure(hidden_size="wide"), "config.json is damaged.*hidden_size"),
        (configure(num_hidden_layers=1), "asks for layer 2"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "no model.safetens"),
        (lambda f: (f / "model.safetensors").write_text("version 1"), "not a BERT-style"),
        (lambda f: (f / "tokenizer.json").write_text("{"), "cannot make a tokenizer"),
        (lambda f: (f / "tokenizer.json").unlink(), "has no tokenizer.json.*or vocab.txt"),
    ],
)
def test_a_model_that_cannot_be_run_is_named(folder, damage, message):
    damage(folder)
    with pytest.raises(ModelError, match=message):
        load(folder)
