import gzip
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_indexes import made_document, sources, write_files
from slqa.errors import InputError
from slqa.index import postings
from slqa.index import search as searching
from slqa.index.search import search
from slqa.index.store import Store
from slqa.index.updating import add_document, update
from slqa.text.words import HIDDEN

MANUAL = (
    "The {name} is a cordless drill. Every {name} comes in a case.",
    *(f"Step {n}: check the chuck and clean the vents." for n in range(20)),
    "The battery lasts {hours} hours.",
    "Recycle the battery.",
)


@pytest.fixture
def store():
    with Store.open(None) as store:
        yield store


def add(store, **texts):
    for source, text in texts.items():
        add_document(store, source, made_document(text))


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        (f"Costs are reim{HIDDEN * 2}bursed.", ["reimbursed", "reimburse"]),
        (f"It is well{HIDDEN * 2}known.", ["well-known", "known", "well known"]),
        (f"It is well-{HIDDEN}known.", ["well-known", "known", "wellknown"]),
        ("Ask for a re\u00adfund.", ["refund", "re\u00adfunds"]),
        ("The Cafe\u0301 in İzmir.", ["café", "cafe", "CAFÉ", "izmir"]),
        ("A \ufb01rm on the Straße.", ["firm", "STRASSE"]),
        ("Buy the X200™ now.", ["X200", "x-200", "X 200", "Ｘ２００", "X200's"]),
        ("Buy the X-200-Pro.", ["X200", "x200 pro", "X200Pro"]),
        ("Buy the X 200.", ["X200", "X-200"]),
        ("Send an e-mail with PDFs.", ["email", "E-mails", "pdf"]),
        ("Send an email.", ["e-mail"]),
        ("O’Brien's fee is $1,250.50.", ["O'Brien", "obrien", "1250", "1,250.50"]),
        ("Made in the U.S. today.", ["What about the US?", "U.S."]),
        ("東京は首都です。", ["東京", "首都はどこ"]),
        ("Call\0get_total\ud800once.", ["get_total", "getTotal", "once"]),
    ],
)
def test_a_word_is_found_however_it_is_spelled(store, text, questions):
    add(store, wanted=text, other="Nothing much.")
    assert {q: sources(store, q) for q in questions} == {q: ["wanted"] for q in questions}


def test_one_model_is_not_taken_for_another(store):
    add(store, manual="The X300 weighs 200 grams.")
    found = search(store, "X200", 5)
    assert (found.hits, list(found.rarity)) == ([], ["x200"])


@pytest.mark.parametrize(
    "question",
    ['Who opened the café? (AND "when', "café NOT opened", "text: café*", "NEAR(café) -x ^y\0"],
)
def test_a_question_is_plain_words(store, question):
    add(store, wanted="Ana opened the café.", other="Boil rice.")
    assert sources(store, question) == ["wanted"]


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from(f"aB1-'\". {HIDDEN}")))
def test_any_question_finds_its_own_text(question):
    with Store.open(None) as store:
        add_document(store, "", made_document(question))
        found = search(store, question, 3)
    assert len(found.hits) == bool(found.rarity)
    assert all(hit.terms == found.rarity.keys() and hit.score > 0 for hit in found.hits)


def test_stop_words_count_only_alone_or_as_names(store):
    add(store, play="To be or not to be.", spring="Rent rises in May.", fall="Rent rises in June.")
    assert sources(store, "to be or not to be") == ["play"]
    assert list(search(store, "May I ask? When is rent due?", 1).rarity) == ["ask", "rent", "due"]
    assert search(store, "What rises in May?", 1).hits[0].terms == {"rise", "may"}
    assert sources(store, "?!") == sources(store, "") == sources(store, "why") == []


def test_rarity_and_terms_are_reported(store):
    add_document(store, "LeaseAgreement.pdf", made_document(("Rent", "It is due on Friday.")))
    add(store, one="Fees are due.", two="Nothing.")
    found = search(store, "When is the lease's rent due, Zed?", 5)
    once, twice, never = math.log(4 / 1.5), math.log(4 / 2.5), math.log(4 / 0.5)
    assert found.rarity == pytest.approx({"leas": once, "rent": once, "due": twice, "zed": never})
    assert [(hit.terms, hit.label_terms) for hit in found.hits] == [
        ({"due"}, {"leas", "rent"}),
        ({"due"}, set()),
    ]
    assert found.hits[0].score > found.hits[1].score > 0


def test_terms_that_stand_together_win(store):
    add(store, apart="Rent is high. Fees are due.", together="Fees are high. Rent is due.")
    assert sources(store, "When is the rent due?") == ["together", "apart"]


@pytest.mark.parametrize("copies", [2, 200])
@pytest.mark.parametrize("named_by", ["file", "title", "heading", "text"])
def test_the_named_manual_and_its_right_passage_come_first(store, named_by, copies):
    for n in range(copies):
        name = f"X{200 + n}"
        texts = [text.format(name=name, hours=n) for text in MANUAL]
        document = made_document(
            *([(name, text) for text in texts] if named_by == "heading" else texts),
            title=f"The {name}" if named_by == "title" else None,
        )
        add_document(store, f"{name}_manual.pdf" if named_by == "file" else f"m{n}", document)
    for n in 0, copies - 1:
        hits = search(store, f"How long does the battery of the x-{200 + n} last?", 5).hits
        texts = [hit.excerpt.text for hit in hits]
        assert next(text for text in texts if "hours" in text) == f"The battery lasts {n} hours."
        assert "hours" in texts[0] or (named_by == "text" and "hours" in texts[1])


def test_paths_narrow_the_search(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {f"a/{n}.txt": "Rent, rent, rent." for n in range(40)}
    write_files(".", texts | {"b/1.txt": "Rent is due.", "b.txt": "Rent.", "bb/1.txt": "Rent."})
    update(store, ["."])
    add(store, piped="Rent is low.")
    assert sources(store, "rent", 2, ["b"]) == ["b/1.txt"]
    assert set(sources(store, "rent", 9, [tmp_path / "b.txt", "piped"])) == {"b.txt", "piped"}
    assert sources(store, "due", 9, ["a"]) == []
    with pytest.raises(InputError, match="typo: nothing in the index"):
        search(store, "rent", 1, ["b", "typo"])


def test_common_terms_are_not_scanned_but_still_count(store, monkeypatch):
    add_document(store, "", made_document(*["Common words."] * 50, "Rare words.", "Rare, common."))
    scanned, places = [], postings.places
    monkeypatch.setattr(postings, "places", lambda c, term: scanned.append(term) or places(c, term))
    monkeypatch.setattr(searching, "MOST_POSTINGS", 10)
    assert search(store, "common rare", 2).hits[0].terms == {"common", "rare"}
    assert scanned == ["rare"]
    assert len(search(store, "common", 5).hits) == 5


def test_recall_on_squad(store, data):
    articles = json.loads(gzip.decompress((data / "squad/train-v1.1.json.gz").read_bytes()))["data"]
    asked = []
    for article in articles[:12]:
        paragraphs = article["paragraphs"]
        add_document(store, article["title"], made_document(*(p["context"] for p in paragraphs)))
        asked += [(row["question"], p["context"]) for p in paragraphs for row in p["qas"]]
    found = [
        any(hit.excerpt.text in context for hit in search(store, question, 5).hits)
        for question, context in random.Random(0).sample(asked, 200)
    ]
    assert sum(found) >= 0.88 * len(found)
