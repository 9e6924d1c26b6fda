import json
import pickle
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from slqa import Index, InputError, Reader
from slqa.reading.decoding import best_spans, span_limits
from slqa.reading.engine import Reading
from slqa.runtime.language_model import LanguageModel
from tiny_models import write_reader

QUESTION = "Where does Bo live?"
TEXT = "Bo lives in Oslo, by the old harbour. Ana moved to Rome in 1999."


@pytest.fixture(scope="module")
def pair(tiny_model, tiny_language_model, tmp_path_factory):
    return [tiny_model, write_reader(tmp_path_factory.mktemp("pair") / "b", tiny_language_model, 1)]


def test_a_model_twice_answers_as_it_does_once(tiny_model, tiny_reader):
    twice = Reader.load([tiny_model, tiny_model]).answer(QUESTION, TEXT, 4, 0)
    once = tiny_reader.answer(QUESTION, TEXT, 4, 0)
    assert [(a.start, a.end) for a in twice] == [(a.start, a.end) for a in once]
    assert [a.score for a in twice] == pytest.approx([a.score for a in once])


def test_the_highest_summed_confidence_wins_and_the_score_is_the_mean(tiny_model, tiny_reader):
    """Two members prefer different answers, and both put Lima second."""
    layout = tiny_reader.encode("Oslo . . . Lima . . . Rome").layout
    logits = np.full((2, 2, 9), -30, np.float32)
    logits[0, 0, [0, 4]] = logits[1, 0, [8, 4]] = np.log([0.55, 0.45])
    logits[:, 1, [0, 4, 8]] = 6
    layout.paragraphs[:] = np.arange(9) // 4  # so that no span joins two of the towns

    def scores(reader, members):
        found = reader.candidates([Reading(layout, logits[members])])
        return {layout.quote(*c.places[0][1:]): reader.confidence(c) for c in found}

    first, second = scores(tiny_reader, [0]), scores(tiny_reader, [1])
    together = scores(Reader.load([tiny_model] * 2), [0, 1])
    assert [next(iter(each)) for each in (first, second, together)] == ["Oslo", "Rome", "Lima"]
    for town in ("Oslo", "Lima", "Rome"):
        assert together[town] == pytest.approx(fmean([first[town], second[town]]))


@given(st.integers(2, 3), st.integers(1, 14), st.integers(1, 5), st.integers(0, 999))
def test_spans_come_in_the_order_of_their_summed_probability(members, words, longest, seed):
    logits = np.random.default_rng(seed).normal(0, 2, (members, 2, words)).astype(np.float32)
    left = {
        (first, last): np.exp(logits[:, 0, first] + logits[:, 1, last]).sum()
        for first in range(words)
        for last in range(first, min(first + longest, words))
    }
    for span in best_spans(logits, span_limits(words, longest)):
        assert span[:2] == max(left, key=left.get)
        assert np.exp(span.logit) == pytest.approx(left[span[:2]], 1e-4)
        left = {s: p for s, p in left.items() if s[1] < span.first or s[0] > span.last}
    assert not left


@pytest.mark.parametrize(("layers", "passes"), [((1, 2), 2), ((2, 1), 4)])
def test_a_shared_language_model_runs_once(
    tiny_model, tiny_language_model, tmp_path, monkeypatch, layers, passes
):
    other = write_reader(tmp_path / "other", replace(tiny_language_model, layers=layers), 1)
    reader, read, calls = Reader.load([tiny_model, other]), LanguageModel.read, []
    monkeypatch.setattr(LanguageModel, "read", lambda *a: calls.append(a) or read(*a))
    logits = reader.engine.read(reader.engine.question(QUESTION), reader.encode(TEXT)).logits
    assert len(calls) == passes
    for member, model in zip(logits, (tiny_model, other), strict=True):
        engine = Reader.load(model).engine
        assert (member == engine.read(engine.question(QUESTION), engine.encode(TEXT)).logits).all()


def test_an_ensemble_works_wherever_a_reader_does(pair, slqa, tmp_path):
    reader = Reader.load(pair)
    (answer,) = reader.answer(QUESTION, TEXT, min_score=0)
    assert pickle.loads(pickle.dumps(reader)).answer(QUESTION, TEXT, min_score=0) == [answer]
    assert reader.answer(QUESTION, "", min_score=0) == []
    models = [part for model in pair for part in ("--model", model)]
    printed = slqa("ask", QUESTION, "--context", TEXT, "--min-score", 0, "--json", *models)
    assert json.loads(printed.out)["answers"][0]["score"] == pytest.approx(answer.score, abs=1e-4)

    (tmp_path / "a.txt").write_text(TEXT)
    answers = []
    for _ in "made", "kept":
        with Index.open(tmp_path / "i.slqa", reader) as index:
            index.add(tmp_path / "a.txt")
            answers += index.ask(QUESTION, min_score=0)
    assert answers[0] == answers[1] and answers[0].answer in TEXT


@pytest.mark.parametrize("model", [7, [None], [["reader"]]])
def test_what_is_no_model_is_refused(model):
    with pytest.raises(InputError, match="named by text or a path"):
        Reader.load(model)
