"""The ONNX graphs against the PyTorch networks, from text to outputs."""

import numpy as np
import pytest
import torch

from slqa import Matcher
from slqa.matching.prepared import sentence_words, spell
from slqa.networks.perspectives import unit
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import with_hashes
from slqa.training.matching.batches import length_groups, run_corpus
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.lessons import Labelled
from slqa.training.processes import Processes
from tiny_matchers import BIMPMS, SELECTORS, random_matcher, write_matcher

QUERY = "Who wrote the book?"
TEXTS = [
    "Ottoline Marsh wrote it.",
    "No",
    "It is a long one",
    "Zoë read internationalisation, twice over",
]
PAIRS = [*((QUERY, text) for text in TEXTS), ("Why", TEXTS[0]), (TEXTS[3], "x " * 20)]


def corpus_of(pairs, language_model, network):
    lessons = [[Labelled(*pair, 0)] for pair in pairs]
    return PairCorpus(lessons, LanguageModel(language_model, 1), network.settings, 1000)


@pytest.mark.parametrize("variant", BIMPMS + SELECTORS[:5], ids=str)
def test_the_graphs_compute_what_training_does(variant, tiny_language_model, tmp_path):
    engine = Matcher.load(write_matcher(tmp_path / "m", tiny_language_model, **variant)).engine
    network = random_matcher(**variant)
    corpus = corpus_of(PAIRS, tiny_language_model, network)
    expected = run_corpus(network, network, corpus, Processes())
    assert expected.std() > 0.01
    # Training keeps the language model's states in half precision.
    np.testing.assert_allclose(engine.outputs(PAIRS), expected, atol=1e-3)

    seen = engine.inspect(*PAIRS[0])
    with torch.no_grad():
        first, second = (
            network.encode(corpus.sentences(np.array([n]), torch.device("cpu")), first=not n)
            for n in range(2)
        )
        if "model" in variant:
            np.testing.assert_allclose(seen.weights, network.select(first, second)[1][0], atol=1e-3)
        else:
            p, q = (unit(torch.cat(text.parts[0].chunk(2, dim=-1))) for text in (first, second))
            np.testing.assert_allclose(seen.alignments, p @ q.mT, atol=2e-3)


def test_static_vectors_alone(tmp_path):
    (tmp_path / "glove.txt").write_text("who 1 0 0.5\nwrote 0 1 2\nit -1 3 0\n")
    settings = with_hashes(LanguageModelSettings(vectors=str(tmp_path / "glove.txt")))
    variant = {"shape": LanguageModel(settings, 1).shape, "language_model": False}
    variant["direct_matching"] = True  # where words that have no vector meet a cosine
    engine = Matcher.load(write_matcher(tmp_path / "m", settings, **variant)).engine
    network = random_matcher(**variant)
    expected = run_corpus(network, network, corpus_of(PAIRS, settings, network), Processes())
    np.testing.assert_allclose(engine.outputs(PAIRS), expected, atol=1e-4, equal_nan=False)


def test_grouping_by_length_changes_no_result(tiny_language_model):
    pairs = [(f"Why {n % 5}", f"{n} " + "a " * (90 if n % 9 == 0 else n % 4)) for n in range(30)]
    network = random_matcher()
    corpus = corpus_of(pairs, tiny_language_model, network)
    assert len(length_groups(corpus.lengths[corpus.seconds])) > 1
    together = run_corpus(network, network, corpus, Processes())
    for n in (0, 1, 18, 29):
        one = corpus_of([pairs[n]], tiny_language_model, network)
        np.testing.assert_allclose(
            run_corpus(network, network, one, Processes())[0], together[n], atol=1e-5
        )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "I do n't like Bo 's -LRB- big -RRB- `` cat '' , OK ?",
            "I don't like Bo's (big) \" cat \", OK?",
        ),
        ("WHO WROTE THE BOOK", "who wrote the book"),
        ("\u200b", "."),
    ],
)
def test_treebanks_tokens_and_capitals_are_read_as_plain_text(written, meant):
    words, expected = sentence_words(written), sentence_words(meant)
    assert (words.forms, words.spaced.tolist()) == (expected.forms, expected.spaced.tolist())


def test_a_spelling_is_a_words_first_bytes():
    assert spell(["é", "a" * 40]).tolist() == [[0xC3, 0xA9] + [0] * 10, [97] * 12]
