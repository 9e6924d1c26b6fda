import random
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_indexes import made_document, sources, write_files
from slqa.documents.passages import Excerpt, cut_passages
from slqa.errors import InputError
from slqa.index.search import search
from slqa.index.store import Store
from slqa.index.updating import IndexReport, add_document, update

any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\ud83d\ude00\r\n a"))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def index(tmp_path):
    with Store.open(tmp_path / "notes.slqa") as store:
        add_document(store, "lease", made_document("The rent is due on Friday.", "No pets."))
    return tmp_path / "notes.slqa"


def test_an_index_is_one_file_that_opens_again(index):
    with Store.open(index, create=False) as store:
        assert store.count() == 2
        assert [text for _, text in store.readable_texts()] == [
            "The rent is due on Friday.",
            "No pets.",
        ]
        assert list(index.parent.iterdir()) == [index]


@given(any_text, any_text)
def test_any_text_comes_back_at_its_offsets(before, source):
    document = made_document("First.", f"{before} needle {before}", title=before)
    with Store.open(None) as store:
        add_document(store, source, document)
        hit = next(h for h in search(store, "needle", 5).hits if "needle" in h.excerpt.text)
    assert hit.source == source
    assert hit.excerpt in cut_passages(document)
    assert document.text[hit.excerpt.start :].startswith(hit.excerpt.text)


def test_readable_text_pages_and_headings_come_back():
    document = made_document(("Fees", "A **late** fee\nis due."))
    readable = document.text.replace("*", "\u2060")
    document = replace(document, readable=readable, page_starts=(0, 15), has_lines=True)
    with Store.open(None) as store:
        add_document(store, "fees", document)
        assert [hit.excerpt for hit in search(store, "late", 1).hits] == cut_passages(document)
        assert list(store.readable_texts()) == [("Fees\n\n", readable.strip())]


def test_streaming_texts_does_not_hold_up_a_writer(index):
    with Store.open(index) as store:
        add_document(store, "long", made_document(*(f"Line {n}." for n in range(600))))
        texts = (text for _, text in store.readable_texts())
        assert next(texts) == "The rent is due on Friday."
        add_document(store, "late", made_document("Last."))
        assert list(texts) == ["No pets.", *(f"Line {n}." for n in range(600)), "Last."]


@pytest.mark.parametrize("content", [b"x", b"My notes.\n" * 500, b"%PDF-1.7\n", None])
def test_another_kind_of_file_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "precious"
    if content:
        path.write_bytes(content)
    else:
        run_sql(path, "CREATE TABLE accounts (name); INSERT INTO accounts VALUES ('Bo')")
    before = path.read_bytes()
    with pytest.raises(InputError, match="precious: not an slqa index"):
        Store.open(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_an_empty_file_becomes_an_index_only_if_one_may_be_made(tmp_path):
    (path := tmp_path / "empty").touch()
    with pytest.raises(InputError, match="not an slqa index"):
        Store.open(path, create=False)
    with Store.open(path) as store:
        assert store.count() == 0


@pytest.mark.parametrize(
    ("name", "create", "message"),
    [
        ("absent.slqa", False, "no such index"),
        ("absent/notes.slqa", True, "absent does not exist"),
        (".", True, "this is a folder"),
    ],
)
def test_a_wrong_path_is_named(tmp_path, name, create, message):
    with pytest.raises(InputError, match=message):
        Store.open(tmp_path / name, create)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a#b%41 é.slqa", "mode=ro&x.slqa"])
def test_a_name_is_not_read_as_a_uri(tmp_path, name):
    Store.open(tmp_path / name).close()
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_newer_format_asks_for_an_upgrade(index):
    run_sql(index, "PRAGMA user_version = 2")
    with pytest.raises(InputError, match=r"format 2.*upgrade slqa"):
        Store.open(index)


def test_a_closed_index_says_so(index):
    store = Store.open(index)
    store.close()
    store.close()
    with pytest.raises(InputError, match="closed"):
        store.count()


def test_a_file_cut_short_is_called_damaged(index):
    index.write_bytes(index.read_bytes()[:9000])
    with pytest.raises(InputError, match="damaged"), Store.open(index) as store:
        search(store, "rent", 1)


def test_no_damage_gives_a_traceback(index):
    whole, chance = index.read_bytes(), random.Random(0)
    used = [place for place, byte in enumerate(whole) if byte]
    refused = 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[chance.choice(used)] = chance.choice([0, 1, 13, chance.randrange(256)])
        index.write_bytes(damaged)
        refused += 1
        with suppress(InputError), Store.open(index) as store:
            search(store, "rent due pets lease", 2, ["lease"])
            list(store.readable_texts())
            refused -= 1
    assert 0 < refused < 300


def test_a_search_table_of_other_terms_is_rebuilt(index, caplog):
    run_sql(index, "UPDATE search_totals SET version = 'other'; DELETE FROM search")
    for _ in range(2):
        with Store.open(index) as store:
            assert (store.count(), sources(store, "rent")) == (2, ["lease"])
    assert caplog.text.count("rebuilding") == 1


def test_an_index_of_format_1_still_opens(tmp_path, monkeypatch):
    """Never make this file again: it stands for the indexes that users already have."""
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path)
    monkeypatch.chdir(tmp_path)
    with Store.open("format-1.sqlite", create=False) as store:
        assert store.count() == 3
        assert sources(store, "X200") == ["docs/X200_manual.txt"]
        (hit,) = search(store, "What is reimbursed?", 1).hits
        assert hit.source == "piped"
        assert hit.excerpt == Excerpt(
            text="Café bills are reim-\nbursed.\0\ud800 Keep them.",
            readable="Café bills are reim\u2060\u2060bursed.\0\ud800 Keep them.",
            start=10,
            headings=("Expenses",),
            line=3,
            page=1,
            page_turns=(21,),
        )
        write_files("docs", {"X200_manual.txt": "The battery lasts ten hours.", "new.txt": "Hi."})
        assert update(store, ["docs"]) == IndexReport(added=1, unchanged=1)
