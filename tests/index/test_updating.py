import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from made_indexes import (
    bound_by_permissions,
    made_document,
    posix_only,
    public_folder,
    sources,
    write_files,
)
from slqa.documents.loading import DocumentLoader
from slqa.errors import InputError
from slqa.index import updating
from slqa.index.search import search
from slqa.index.store import Store
from slqa.index.updating import IndexReport, add_document, update

TEXTS = {"a.txt": "Apples are red.", "sub/b.txt": "Bananas are yellow.", "sub2/c.txt": "Cherries."}
BINARY = bytes(range(256)) * 4


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files("docs", TEXTS)
    with Store.open("notes.slqa") as store:
        assert update(store, ["docs"]) == IndexReport(added=3)
        yield store


def test_a_second_run_opens_no_file(store, monkeypatch):
    monkeypatch.delattr(updating, "read_file")
    before = store.path.read_bytes()
    assert update(store, ["docs"]) == IndexReport(unchanged=3)
    assert store.path.read_bytes() == before


def test_a_touched_file_is_hashed_once_and_never_parsed(store, monkeypatch):
    os.utime("docs/a.txt", (1.1e9, 1.1e9))
    monkeypatch.delattr(DocumentLoader, "load_bytes")
    assert update(store, ["docs"]) == IndexReport(unchanged=3)
    monkeypatch.delattr(updating, "read_file")
    assert update(store, ["docs"]) == IndexReport(unchanged=3)


def test_changes_are_picked_up_and_score_as_in_a_new_index(store):
    write_files("docs", {"a.txt": "Apples are green now.", "d.txt": "Dates are brown."})
    Path("docs/sub/b.txt").unlink()
    assert update(store, ["docs"]) == IndexReport(added=1, updated=1, unchanged=1, removed=1)
    assert sources(store, "red bananas") == []
    with Store.open(None) as new:
        update(new, ["docs"])
        assert search(store, "green apples, dates", 5) == search(new, "green apples, dates", 5)


def test_a_change_that_keeps_the_size_and_a_fresh_time_is_seen(store, monkeypatch):
    monkeypatch.setattr(updating.time, "time_ns", lambda: 10**18)  # when the files were written
    write_files("docs", {"d.txt": "Rent is 100."})
    update(store, ["docs"])
    write_files("docs", {"d.txt": "Rent is 200."})
    assert update(store, ["docs"]).updated == 1


def test_only_what_is_missing_under_a_named_folder_is_removed(store):
    write_files("docs", {".hidden/h.txt": "Hazelnuts."})
    update(store, ["docs/.hidden/h.txt"])
    add_document(store, "docs/piped.txt", made_document("Pears."))
    shutil.rmtree("docs/sub2")
    assert update(store, ["docs/sub", "docs/a.txt"]) == IndexReport(unchanged=2)
    with pytest.raises(InputError, match="sub2: no such"):
        update(store, ["docs/sub2"])
    assert sources(store, "cherries") == ["docs/sub2/c.txt"]
    assert update(store, ["docs"]) == IndexReport(unchanged=2, removed=1)
    assert sorted(sources(store, "cherries hazelnuts pears")) == [
        "docs/.hidden/h.txt",
        "docs/piped.txt",
    ]


@posix_only
@pytest.mark.parametrize("closed", ["docs", "docs/sub"])
def test_nothing_is_removed_under_a_folder_that_cannot_be_listed(closed):
    with public_folder() as public, Store.open(None) as store:
        write_files(public / "docs", TEXTS)
        update(store, [public / "docs"])
        (public / "docs/sub/b.txt").unlink()
        (public / closed).chmod(0o111)
        with bound_by_permissions():
            report = update(store, [public / "docs"])
        assert report.skipped == ((str(public / closed), "no permission to read it"),)
        assert (report.removed, store.count()) == (0, 3)


@posix_only
def test_a_linked_folder_is_kept_while_its_drive_is_away(store):
    write_files("drive", {"e.txt": "Elderberries."})
    Path("docs/link").symlink_to("../drive")
    update(store, ["docs"])
    Path("drive").rename("unplugged")
    assert update(store, ["docs"]).removed == 0
    assert sources(store, "elderberries", within=["docs"]) == ["docs/link/e.txt"]
    Path("docs/link").unlink()
    assert update(store, ["docs"]).removed == 1


def test_a_file_renamed_in_its_capitals_is_indexed_once(store):
    Path("docs/a.txt").rename("docs/A.txt")
    assert update(store, ["docs"]) == IndexReport(added=1, unchanged=2, removed=1)


def test_a_folder_named_in_other_capitals_is_indexed_once(store):
    if not Path("Docs").exists():  # as it would on Windows and macOS
        Path("Docs").symlink_to("docs")
    update(store, ["Docs"])
    assert store.count() == 3


def test_an_unreadable_file_is_named_and_keeps_its_earlier_text(store, caplog):
    write_files("docs", {"a.txt": BINARY, "bad.txt": BINARY, "z.txt": "Zucchini."})
    report = update(store, ["docs"])
    assert (report.added, report.unchanged) == (1, 2)
    (first, kept), (second, reason) = report.skipped
    assert (Path(first).name, Path(second).name) == ("a.txt", "bad.txt")
    assert kept == f"{reason}; its earlier text stays in the index"
    assert caplog.messages == [f"skipped {first}: {kept}", f"skipped {second}: {reason}"]
    assert sources(store, "apples") == ["docs/a.txt"]


def test_an_emptied_file_loses_its_text(store):
    write_files("docs", {"a.txt": ""})
    assert update(store, ["docs"]).updated == 1
    assert sources(store, "apples") == []


def test_a_documents_warnings_are_logged(store, monkeypatch, caplog):
    document = replace(made_document("Text."), warnings=("page 2 is scanned",))
    monkeypatch.setattr(DocumentLoader, "load_bytes", lambda *_: document)
    write_files(".", {"scan.pdf": "..."})
    update(store, ["scan.pdf"])
    assert caplog.messages == ["scan.pdf: page 2 is scanned"]


def test_every_spelling_of_a_path_is_one_file(store, tmp_path):
    for paths in (["."], [tmp_path / "docs"], ["docs/sub/..", "docs/a.txt"]):
        assert update(store, paths) == IndexReport(unchanged=3)
        assert sources(store, "bananas", within=paths[:1]) == ["docs/sub/b.txt"]
    assert sources(store, "bananas", within=[".."]) == ["docs/sub/b.txt"]
    assert update(store, ["notes.slqa"]) == IndexReport()


@posix_only
def test_a_link_to_the_index_folder_is_the_same_folder(store, tmp_path_factory):
    (link := tmp_path_factory.mktemp("links") / "home").symlink_to(Path.cwd())
    assert update(store, [link / "docs"]) == IndexReport(unchanged=3)


@pytest.mark.parametrize("index", ["notes.slqa", "docs/notes.slqa", "docs/sub/notes.slqa"])
def test_an_index_moves_with_its_folder(tmp_path, monkeypatch, index):
    write_files(tmp_path / "old/docs", TEXTS)
    with Store.open(tmp_path / "old" / index) as store:
        update(store, [tmp_path / "old/docs"])
    new = (tmp_path / "old").rename(tmp_path / "new")
    with Store.open(new / index) as store:
        monkeypatch.chdir(new)
        assert sources(store, "apples") == ["docs/a.txt"]
        monkeypatch.chdir(new / "docs/sub2")
        assert Path(sources(store, "bananas")[0]).read_text() == TEXTS["sub/b.txt"]
        for name in "a.txt", "sub/b.txt":
            (new / "docs" / name).unlink()
        assert update(store, [".."]) == IndexReport(unchanged=1, removed=2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf_8(store):
    name = os.fsdecode(b"caf\xe9/men\xfa.txt")
    write_files(".", {name: "Soup."})
    assert update(store, ["."]) == IndexReport(added=1, unchanged=3)
    assert sources(store, "soup", within=[Path(name).parent]) == [name]
    assert update(store, ["."]) == IndexReport(unchanged=4)


def test_folder_names_count_below_the_root_or_among_several_roots(store):
    assert (sources(store, "sub2"), sources(store, "docs txt")) == (["docs/sub2/c.txt"], [])
    write_files("docs", {"sub2/c.txt": "More cherries."})
    update(store, ["docs/sub2/c.txt"])
    assert sources(store, "sub2") == ["docs/sub2/c.txt"]
    write_files(".", {"X200/manual.txt": "Charge it.", "X300/manual.txt": "Charge it."})
    update(store, ["X200", "X300"])
    assert sources(store, "X300") == ["X300/manual.txt"]
