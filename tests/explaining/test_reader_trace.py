"""A reader's explanation against the PyTorch network's own intermediate values."""

import shutil

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from slqa import InputError, ModelError, Reader, explain
from slqa.networks import attention
from slqa.reading.features import manual_features
from slqa.reading.prepared import prepare
from slqa.runtime.folder import WEIGHTS, open_folder, write_description, write_weights
from tiny_models import VARIANTS, random_network, write_reader

QUESTION = "Who designed the bridge?"
CONTEXT = "The bridge opened in 1932. It was designed by John Bradfield."
LONG = " ".join(f"Item {n} is in box {n * 7}." for n in range(40))
#: Each array, and the title of its section or figure on the page.
ARRAYS = {
    "context_to_question": "the passage looks at the question",
    "question_to_context": "the question looks at the passage",
    "context_gates": "Fusion gates",
    "question_gates": ">Question",
    "self_attention": "Self-attention",
    "self_gates": "The gate that follows",
    "pooling": "The question as one vector",
    "start": ">Start<",
    "end": ">End<",
}


def intermediates(network, reader, question, context):
    """What PyTorch's layers return, or are about to use, in one forward pass."""
    found = {}

    def keep_gate(name):
        def hook(fusion, inputs, _):
            words, weights, others = (part[0] for part in inputs)
            told = weights @ others
            if fusion.kernel == "scalar":
                found[name] = fusion.share.expand(len(words))
            elif fusion.kernel in ("vector", "matrix"):
                evidence = torch.cat([words, told, words * told, words - told], dim=1)
                found[name] = fusion.gate(evidence).sigmoid().mean(dim=1)

        return hook

    def keep_input(name):
        return lambda _, inputs: found.update({name: inputs[1][0]})

    for layer, weights, gates in (
        ("passage_fusion", "context_to_question", "context_gates"),
        ("question_fusion", "question_to_context", "question_gates"),
        ("self_fusion", "self_attention", "self_gates"),
    ):
        if hasattr(network, layer):
            getattr(network, layer).register_forward_pre_hook(keep_input(weights))
            getattr(network, layer).register_forward_hook(keep_gate(gates))
    for layer in network.modules():
        if isinstance(layer, attention.AttentivePooling):
            layer.score.register_forward_hook(
                lambda _, __, scores: found.update(pooling=scores[0, :, 0].softmax(0))
            )

    model = reader.engine.members[0].language_model
    texts = [prepare(text, model) for text in (question, context)]
    with torch.no_grad():
        encoded = [
            network.encode(
                *(torch.tensor(part)[None] for part in model.read(text.pieces)),
                torch.ones(1, len(text.words), dtype=bool),
            )
            for text in texts
        ]
        features = torch.tensor(manual_features(*(text.traits for text in texts)))
        logits = network(*encoded, features[None])[0]
    found["start"], found["end"] = torch.nn.functional.pad(logits, (0, 1)).softmax(1)[:, :-1]
    return {name: tensor.detach().numpy() for name, tensor in found.items()}


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_numbers_are_those_of_pytorch(variant, tiny_model, tmp_path):
    network = random_network(5, **variant)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    description = replace(
        open_folder(tiny_model).description,
        network=network.settings,
        weights_sha256=write_weights(tmp_path, weights),
    )
    write_description(tmp_path, description)
    reader = Reader.load(tmp_path)

    seen = explain(QUESTION, CONTEXT, reader)
    expected, page = intermediates(network, reader, QUESTION, CONTEXT), seen.html()

    for name, title in ARRAYS.items():
        assert (title in page) == (name in expected), name
        if name in expected:
            np.testing.assert_allclose(getattr(seen, name), expected[name], atol=1e-4, strict=True)
        else:
            assert getattr(seen, name) is None, name


@pytest.mark.parametrize("min_score", [0, 1])
def test_it_answers_or_abstains_as_the_reader_does(min_score, tiny_language_model, tmp_path):
    reader = Reader.load(write_reader(tmp_path / "m", tiny_language_model, min_score=min_score))
    seen = explain(QUESTION, CONTEXT, reader)
    assert [seen.answer] == (reader.answer(QUESTION, CONTEXT) or [None])
    assert (seen.answer is None) == ("abstains" in seen.html()) == bool(min_score)
    assert seen.question_words == ["Who", "designed", "the", "bridge", "?"]
    assert [CONTEXT[start:end] for start, end in seen.offsets] == seen.context_words


def test_a_long_context_shows_the_window_of_the_answer(tiny_language_model, tmp_path):
    settings = {"window_pieces": 48, "overlap_words": 8, "max_answer_words": 2, "min_score": 0}
    reader = Reader.load(write_reader(tmp_path / "m", tiny_language_model, **settings))
    firsts = set()
    for skipped in range(0, 600, 150):
        text = LONG[skipped:]
        seen = explain(QUESTION, text, reader)
        (first, _), (_, last) = seen.offsets[[0, -1]]
        assert first <= seen.answer.start < seen.answer.end <= last
        assert "read in windows" in seen.html()
        alone = explain(QUESTION, text[first:last], reader)
        np.testing.assert_allclose(seen.start, alone.start, atol=1e-5)
        assert "read in windows" not in alone.html()
        firsts.add(first)
    assert max(firsts) > 0


def test_an_ensemble_answers_together_and_shows_its_first_member(tiny_language_model, tmp_path):
    folders = [write_reader(tmp_path / f"{n}", tiny_language_model, n, min_score=0) for n in (1, 2)]
    seen, first = (explain(QUESTION, CONTEXT, model) for model in (folders, folders[0]))
    assert [seen.answer] == Reader.load(folders).answer(QUESTION, CONTEXT) != [first.answer]
    np.testing.assert_array_equal(seen.self_attention, first.self_attention)
    assert "member 1 of 2" in seen.html() and "member 1" not in first.html()


@pytest.mark.parametrize("context", ["", " \n", "\u200b"])
def test_an_empty_context_has_nothing_to_show(context, tiny_reader):
    seen = explain(QUESTION, context, tiny_reader)
    assert (seen.answer, seen.context_words, seen.start) == (None, [], None)
    assert "no words" in seen.html()


def test_one_word_each(tiny_reader):
    seen = explain("Why", "No", tiny_reader)
    assert seen.self_attention.tolist() == [[1]] and "nan" not in seen.html().split("<body>")[1]


@pytest.mark.parametrize(
    ("question", "context", "problem"),
    [
        (" ", CONTEXT, "question is empty"),
        ("why " * 600, CONTEXT, "limit of 256"),
        (None, CONTEXT, "question must be text"),
        (QUESTION, [CONTEXT], "context must be text"),
    ],
    ids=["empty", "long", "none", "list"],
)
def test_bad_texts_are_named(question, context, problem, tiny_reader):
    with pytest.raises(InputError, match=problem):
        explain(question, context, tiny_reader)


def test_only_explaining_builds_the_further_graph(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    reader = Reader.load(tiny_model)
    reader.answer(QUESTION, CONTEXT)
    assert not list(tmp_path.rglob("inspect.onnx"))
    explain(QUESTION, CONTEXT, reader)
    assert len(list(tmp_path.rglob("inspect.onnx"))) == 1


@pytest.mark.parametrize("change", ["retrained", "resized", "emptied", "removed"])
def test_weights_that_changed_after_loading_are_never_shown(
    change, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(tiny_model, tmp_path / "m")
    reader = Reader.load(folder)
    if change == "removed":
        shutil.rmtree(folder)
    elif change == "emptied":
        (folder / WEIGHTS).write_bytes(b"")
    else:
        other = random_network(9, hidden=7 if change == "resized" else 5)
        write_weights(folder, {name: w.numpy() for name, w in other.state_dict().items()})
    with pytest.raises(ModelError, match="load it again"):
        explain(QUESTION, CONTEXT, reader)
    assert not list(tmp_path.rglob("inspect.onnx"))
