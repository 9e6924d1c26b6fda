"""What holds for any weights. `test_shipped_reader.py` has what needs trained ones."""

import gc
import json
import multiprocessing
import pickle
import random
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa import InputError, ModelError, Passage, Reader
from slqa.reading import reader as reader_module
from slqa.reading.engine import Engine
from slqa.reading.packing import pack, unpack
from slqa.reading.recent import RecentPassages
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network
from tiny_models import write_reader

QUESTION = "Who wrote it?"
TEXT = "Ottoline Marsh wrote it."
LONG = " ".join(f"Line {n} has word{n} in it." for n in range(300))


def mentions(answers):
    return [mention for answer in answers for mention in (answer, *answer.other_mentions)]


@given(st.text(st.one_of(st.characters(), st.sampled_from("ab1 .\n\x00\u00ad\u0301\ud800"))))
def test_answers_quote_the_text_and_do_not_overlap(tiny_reader, text):
    answers = tiny_reader.answer(QUESTION, text, top_k=10, min_score=0)
    assert answers or not any(map(str.isalnum, text))
    assert [a.score for a in answers] == sorted((a.score for a in answers), reverse=True)
    json.dumps([asdict(answer) for answer in answers], allow_nan=False)
    covered = []
    for found in mentions(answers):
        assert text[found.start : found.end] == found.answer == found.answer.strip()
        assert text.startswith(found.sentence, found.sentence_start)
        assert found.sentence.startswith(found.answer, found.start - found.sentence_start)
        covered += range(found.start, found.end)
    assert len(covered) == len(set(covered))


@pytest.mark.parametrize("context", ["", " \n", "\u200b", [], ["", " "]])
def test_an_empty_context_has_no_answers(tiny_reader, context):
    assert tiny_reader.answer(QUESTION, context, min_score=0) == []


def test_an_empty_row_leaves_the_others_alone(tiny_reader):
    alone = tiny_reader.answer(QUESTION, TEXT, min_score=0)
    pairs = [(QUESTION, TEXT), (QUESTION, ""), (QUESTION, ["", TEXT])]
    first, empty, listed = tiny_reader.answer_batch(pairs, min_score=0)
    assert (first, empty) == (alone, [])
    assert (listed[0].answer, listed[0].source) == (alone[0].answer, 1)
    assert tiny_reader.answer_batch([]) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("", TEXT), "question is empty"),
        ((" \u200b", ""), "question is empty"),
        (("why " * 600, TEXT), "limit of 256 word pieces"),
        ((None, TEXT), "must be text, not NoneType"),
        ((QUESTION, b"bytes"), "not bytes"),
        ((QUESTION, [TEXT, None]), "not NoneType"),
        ((QUESTION, TEXT, 0), "top_k must be"),
        ((QUESTION, TEXT, 1.5), "top_k must be"),
        ((QUESTION, TEXT, 1, 50), "min_score must be"),
        ((QUESTION, TEXT, 1, float("nan")), "min_score must be"),
    ],
)
def test_bad_arguments_are_named(tiny_reader, arguments, message):
    with pytest.raises(InputError, match=message):
        tiny_reader.answer(*arguments)


@pytest.mark.parametrize("row", [("", TEXT), "ab", (QUESTION,)])
def test_a_bad_pair_is_named_by_its_position(tiny_reader, row):
    with pytest.raises(InputError, match="pair 1: "):
        tiny_reader.answer_batch([(QUESTION, TEXT), row])


def test_results_do_not_depend_on_the_batch_the_threads_or_top_k(tiny_model, tiny_reader):
    pairs = [(QUESTION, TEXT), ("Which word is on line 7?", LONG), ("a", "a"), ("zzqx", "qqzv")]
    serial = Reader.load(tiny_model, threads=1)
    expected = [serial.answer(*pair, top_k=5, min_score=0) for pair in pairs]
    assert tiny_reader.answer_batch(iter(pairs * 40), top_k=5, min_score=0) == expected * 40
    assert tiny_reader.answer_batch(pairs, min_score=0) == [row[:1] for row in expected]


def test_a_text_reads_the_same_encoded_or_streamed(tiny_reader, monkeypatch):
    passage = tiny_reader.encode(LONG)
    expected = tiny_reader.answer(QUESTION, passage, 5, 0)
    assert len(passage.windows) > 3
    assert tiny_reader.answer(QUESTION, LONG, 5, 0) == expected
    monkeypatch.setattr(reader_module, "_LONGEST_HELD", 100)
    monkeypatch.setattr(type(tiny_reader.engine), "encode", None)  # so it cannot be held whole
    assert tiny_reader.answer_batch([(QUESTION, LONG)] * 2, 5, 0) == [expected] * 2


def test_a_context_is_encoded_once(tiny_model, monkeypatch):
    reader, encoded = Reader.load(tiny_model), []
    encode = Engine.encode
    monkeypatch.setattr(Engine, "encode", lambda *a: encoded.append(a) or encode(*a))
    reader.answer_batch([(f"Who is {n}?", TEXT) for n in range(100)])
    reader.answer(QUESTION, TEXT)
    assert len(encoded) == 1


def test_a_question_asked_of_many_texts_is_encoded_once(tiny_model, monkeypatch):
    reader, texts = Reader.load(tiny_model, threads=1), ["Ana won.", "Bo lost.", "Cy drew."]
    expected = [reader.answer(QUESTION, text, min_score=0) for text in texts]
    asked, encode = [], Engine.question
    monkeypatch.setattr(Engine, "question", lambda *given: asked.append(given) or encode(*given))
    assert reader.answer_batch([(QUESTION, text) for text in texts], min_score=0) == expected
    assert len(asked) == 1


def test_what_is_kept_between_calls_is_bounded(tiny_reader):
    recent = RecentPassages(most_words=25)
    for text in "abcd":
        recent.put(text, tiny_reader.encode(f"{text} " * 6))
        recent.get("a")
    assert [text for text in "abcd" if recent.get(text)] == ["a", "c", "d"]


def test_another_models_passage_is_read_again(tiny_reader, tiny_language_model, tmp_path):
    other = Reader.load(write_reader(tmp_path / "other", tiny_language_model, seed=1))
    expected = tiny_reader.answer(QUESTION, TEXT, 3, 0)
    assert tiny_reader.answer(QUESTION, other.encode(TEXT), 3, 0) == expected


def test_a_packed_passage_gives_nearly_the_same_answers(tiny_reader):
    passage = tiny_reader.encode(LONG)
    question = tiny_reader.engine.question(QUESTION)
    unpacked = unpack(pack(passage), LONG, tiny_reader.engine)
    exact, rounded = (tiny_reader.engine.read(question, p) for p in (passage, unpacked))
    assert rounded.logits == pytest.approx(exact.logits, abs=0.05)
    assert rounded.layout.mention(700, 702) == exact.layout.mention(700, 702)


def test_eight_threads_with_their_own_options_get_the_serial_results(tiny_model, tiny_reader):
    calls = [(f"Which is {n}?", LONG[: 90 * (n % 7 + 1)], n % 4 + 1, n % 3 / 50) for n in range(80)]
    expected = [tiny_reader.answer(*call) for call in calls]
    shared = Reader.load(tiny_model)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda call: shared.answer(*call), calls)) == expected


def test_a_reader_and_a_passage_can_be_sent_to_a_worker(tiny_reader):
    arguments = QUESTION, tiny_reader.encode(TEXT), 3, 0
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(tiny_reader.answer, *arguments).result() == tiny_reader.answer(
            *arguments
        )


def test_a_pickled_reader_refuses_a_model_that_has_changed(tiny_language_model, tmp_path):
    pickled = pickle.dumps(Reader.load(write_reader(tmp_path / "model", tiny_language_model)))
    (tmp_path / "model").rename(tmp_path / "old")
    write_reader(tmp_path / "model", tiny_language_model, seed=1)
    with pytest.raises(ModelError, match="not the model that this reader was made with"):
        pickle.loads(pickled)


def test_the_longest_answer_is_a_setting_of_the_model(tiny_language_model, tmp_path):
    reader = Reader.load(write_reader(tmp_path / "model", tiny_language_model, max_answer_words=1))
    assert all(" " not in answer.answer for answer in reader.answer(QUESTION, LONG, 50, 0))


def test_text_in_another_script_does_not_hide_the_rest(tiny_reader):
    texts = ["Мост открыт в 1932 году.", "The bridge opened after long work.", "8 Ω"]
    answers = tiny_reader.answer(QUESTION, texts, top_k=50, min_score=0)
    assert {(a.source, a.score > 0) for a in answers} == {(0, False), (1, True), (2, True)}
    assert answers[0].source != 0


def test_many_calls_leave_no_more_in_memory_than_the_cap(tiny_model, monkeypatch):
    monkeypatch.setattr(reader_module, "_RECENT_WORDS", 500)
    reader, lengths = Reader.load(tiny_model), random.Random(0)
    for number in range(2000):
        reader.answer(QUESTION, f"Kept {number} " + "word " * lengths.randrange(30))
    gc.collect()
    alive = [o for o in gc.get_objects() if type(o) is Passage and o.text.startswith("Kept")]
    assert 0 < sum(len(passage.layout.starts) for passage in alive) <= 500


def test_a_five_megabyte_text_is_read_in_windows_that_are_not_held(tiny_reader, monkeypatch):
    text = ("Rain fell on the hill." + " " * 230) * 20_000
    read, encode, sizes, held = LanguageModel.read, Network.encode, [], []

    def watched(network, *states):
        held.append(weakref.ref(words := encode(network, *states)))
        assert sum(reference() is not None for reference in held) <= 2 + tiny_reader.engine.threads
        return words

    monkeypatch.setattr(LanguageModel, "read", lambda m, p: sizes.append(len(p.ids)) or read(m, p))
    monkeypatch.setattr(Network, "encode", watched)
    (answer,) = tiny_reader.answer(QUESTION, text, min_score=0)
    assert text[answer.start : answer.end] == answer.answer
    assert max(sizes) <= 384 and sum(sizes) > 20_000 * 6
