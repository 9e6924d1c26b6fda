import json
import math
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa import InputError, Matcher, ModelError, Reader
from slqa.matching import engine
from tiny_matchers import ADDITIONS, ENTAILMENT, write_matcher

QUERY = "When did the bridge open?"
TEXTS = [
    "The bridge opened in 1932.",
    "Boil the rice.",
    "1987",
    "It was designed by John Bradfield.",
]


@pytest.fixture(
    scope="module", params=[ADDITIONS, {"model": "iarnn-context"}], ids=["bimpm", "iarnn"]
)
def ranker(request, tmp_path_factory, tiny_language_model):
    folder = tmp_path_factory.mktemp("ranker") / "model"
    return Matcher.load(write_matcher(folder, tiny_language_model, **request.param))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_language_model):
    return write_matcher(tmp_path_factory.mktemp("nli") / "model", tiny_language_model, ENTAILMENT)


@pytest.fixture(scope="module")
def classifier(folder):
    return Matcher.load(folder)


def scores(ranked):
    return [row.score for row in sorted(ranked, key=lambda row: row.index)]


def test_rank_gives_every_text_best_first(ranker):
    ranked = ranker.rank(QUERY, iter(TEXTS))
    assert sorted((row.index, row.text) for row in ranked) == list(enumerate(TEXTS))
    assert 1 > ranked[0].score > ranked[1].score > ranked[2].score > ranked[3].score > 0
    assert ranker.rank(QUERY, TEXTS, top_k=2) == ranked[:2]
    assert [m.scores["relevant"] for m in ranker.predict((QUERY, t) for t in TEXTS)] == scores(
        ranked
    )


def test_encoded_candidates_are_not_read_again(ranker, monkeypatch):
    expected, encoded, read = ranker.rank(QUERY, TEXTS), ranker.encode(TEXTS), []
    assert ranker.rank(ranker.encode(QUERY), [encoded[0], *TEXTS[1:]]) == expected
    words = engine.sentence_words
    monkeypatch.setattr(engine, "sentence_words", lambda text: read.append(text) or words(text))
    assert ranker.rank(QUERY, encoded) == expected
    assert read == [QUERY]


def test_another_models_encoding_is_read_again(ranker, classifier):
    assert ranker.rank(QUERY, classifier.encode(TEXTS)) == ranker.rank(QUERY, TEXTS)


def test_a_score_does_not_depend_on_the_batch(ranker, monkeypatch):
    crowd = [*TEXTS, "word " * 300, *(f"{n} is a number" for n in range(9)), TEXTS[0]]
    singly = [ranker.rank(QUERY, [text])[0].score for text in crowd]
    assert scores(ranker.rank(QUERY, crowd)) == pytest.approx(singly, abs=1e-6)
    monkeypatch.setattr(engine, "_CHARACTERS_A_PASS", 200)
    monkeypatch.setattr(engine, "_CELLS_A_BATCH", 80)
    assert scores(ranker.rank(QUERY, crowd)) == pytest.approx(singly, abs=1e-6)


def test_a_short_pair_beside_a_long_one(classifier):
    short, long = ("A man eats some rice", "He eats"), ("elephants " * 300, "giraffes " * 300)
    assert classifier.predict([short, long])[0] == classifier.predict([short])[0]


def test_every_word_of_a_text_too_long_for_the_language_model_is_read(ranker):
    words = ["elephants"] * 300
    texts = [" ".join([*words[:n], "7", *words[n + 1 :]]) for n in (0, 101, 200, 299, 300)]
    encoded = ranker.encode(texts)
    assert [sentence.length for sentence in encoded] == [300, 300, 300, 300, 301]
    assert len({sentence.parts[0][:300].tobytes() for sentence in encoded}) == 5


def test_empty_input(ranker):
    assert ranker.rank(QUERY, []) == ranker.predict([]) == ranker.encode([]) == []
    ranked = ranker.rank(QUERY, ["", " \n", "\u200b", TEXTS[0]])
    assert [row.index for row in ranked] == [3, 0, 1, 2]
    assert scores(ranked) == pytest.approx([0, 0, 0, ranker.rank(QUERY, TEXTS[:1])[0].score])


@pytest.mark.parametrize("pair", [("zzqx", "qqzv"), ("a", "a"), ("", "a"), ("a\ud800\0b", "")])
def test_scores_are_probabilities(ranker, classifier, pair):
    for matcher in (ranker, classifier):
        (match,) = matcher.predict([pair])
        assert tuple(match.scores) == matcher.labels and math.isclose(sum(match.scores.values()), 1)
        assert match.scores[match.label] == max(match.scores.values())


@given(st.text(max_size=20), st.text(max_size=20))
def test_any_text_gets_finite_scores(classifier, first, second):
    assert all(map(math.isfinite, classifier.predict([(first, second)])[0].scores.values()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.rank(" \u200b", TEXTS), "the query is empty"),
        (lambda m: m.rank("why " * 600, TEXTS), "query is longer than the limit of 256 words"),
        (lambda m: m.rank(QUERY, ["a", "a " * 1001]), "text 1 is longer than the limit of 1,000"),
        (lambda m: m.encode("a" * 5_000_000), "longer than the limit"),
        (lambda m: m.rank(QUERY, "one text"), "give a list of texts"),
        (lambda m: m.rank(QUERY, [None]), "text 0 must be text"),
        (lambda m: m.rank(QUERY, TEXTS, top_k=0), "top_k"),
        (lambda m: m.predict(("ab", "cd")), "pair 0 is not two texts"),
    ],
)
def test_bad_input_is_named(classifier, call, message):
    with pytest.raises(InputError, match=message):
        call(classifier)


def test_another_script_gets_one_warning(classifier, caplog):
    classifier.rank(QUERY, ["橋は千九百三十二年に開通した。", "これは日本語の文章です。"])
    assert [record.message for record in caplog.records] == [
        "This model reads English, and met text in another script."
    ]


def test_a_classifier_ranks_by_its_affirmative_label(classifier, tiny_language_model, tmp_path):
    (match,) = classifier.predict([(QUERY, TEXTS[0])])
    assert classifier.rank(QUERY, TEXTS[:1])[0].score == match.scores["entailment"]
    colours = Matcher.load(write_matcher(tmp_path / "m", tiny_language_model, ("red", "blue")))
    with pytest.raises(InputError, match="cannot rank"):
        colours.rank(QUERY, TEXTS)


def test_threads_and_pickles_give_the_serial_results(ranker):
    encoded, queries = ranker.encode(TEXTS), [f"Why {'so ' * n}" for n in range(16)]
    serial = [ranker.rank(query, TEXTS) for query in queries]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda query: ranker.rank(query, encoded), queries)) == serial
    copy, copied = pickle.loads(pickle.dumps((ranker, encoded)))
    assert copy.rank(queries[0], copied) == serial[0]


def test_a_reader_is_not_a_matcher_nor_the_reverse(folder, tiny_model):
    with pytest.raises(ModelError, match="is a reader, and this needs a matcher"):
        Matcher.load(tiny_model)
    with pytest.raises(ModelError, match="is a matcher, and this needs a reader"):
        Reader.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format_version=2), "upgrade slqa"),
        (lambda d: d.update(labels=["a", "b"]), "does not describe its weights"),
        (lambda d: d["network"].update(model="oarnn"), "does not describe its weights"),
        (lambda d: d["network"].update(strategies=["full"]), "does not describe its weights"),
        (lambda d: d["language_model"].update(layers=[1]), "does not describe its weights"),
        (lambda d: d["network"].update(occam=True), "is damaged"),
    ],
)
def test_a_description_that_was_changed_is_refused(folder, tmp_path, change, message):
    path = shutil.copytree(folder, tmp_path / "model") / "model.json"
    description = json.loads(path.read_text())
    change(description)
    path.write_text(json.dumps(description))
    with pytest.raises(ModelError, match=message):
        Matcher.load(path.parent)
