"""An index under a kill, a full disk, missing permissions and other users."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from made_indexes import (
    bound_by_permissions,
    files_limited_to,
    made_document,
    posix_only,
    public_folder,
    sources,
    write_files,
)
from slqa.errors import InputError
from slqa.index import database, updating
from slqa.index.search import search
from slqa.index.store import Store
from slqa.index.updating import IndexReport, add_document, update

FILES, PASSAGES = 12, 40

# Indexes two files a batch, and stops for good inside the third batch, with one file written.
STALLING_WRITER = f"""
import sys
from slqa.index import database, postings, updating
from slqa.index.store import Store

folder, unwritten = sys.argv[1:]
database._MOST_UNWRITTEN_BYTES = int(unwritten) or database._MOST_UNWRITTEN_BYTES
updating.BATCH_PASSAGES, updating.BATCH_SECONDS = {2 * PASSAGES}, 1e9
add = postings.add

def add_then_stall(connection, document):
    add(connection, document)
    if document == 5:
        connection.execute("CREATE TABLE ballast AS SELECT zeroblob(5000000)")
        print("stalled", flush=True)
        sys.stdin.read()

postings.add = add_then_stall
updating.update(Store.open(folder + "/notes.slqa"), [folder + "/docs"])
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paragraph = "Clause {} of contract {} says " + "that the tenant shall keep the garden. " * 6
    for n in range(FILES):
        text = "\n\n".join(paragraph.format(f"c{p}", f"k{n}") for p in range(PASSAGES))
        write_files("docs", {f"{n:02}.txt": text})
    return tmp_path


@contextmanager
def stalled_writer(folder, unwritten=0):
    command = [sys.executable, "-c", STALLING_WRITER, str(folder), str(unwritten)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().strip() == b"stalled"
            yield
        finally:
            child.kill()


def assert_resumes(path, done):
    with Store.open(path) as store:
        assert store.count() == len(list(store.readable_texts())) == done * PASSAGES
        assert sources(store, "k1", 1) == ["docs/01.txt"]
        assert update(store, ["docs"]) == IndexReport(added=FILES - done, unchanged=done)
        assert store.count() == FILES * PASSAGES
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
    assert sorted(file.name for file in path.parent.iterdir()) == ["docs", "notes.slqa"]


def test_questions_work_during_a_write_and_a_kill_keeps_what_was_committed(folder, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.05)
    with stalled_writer(folder), Store.open("notes.slqa") as store:
        assert sources(store, "k3", 1) == ["docs/03.txt"]
        assert sources(store, "k4") == []
        with pytest.raises(InputError, match=r"notes\.slqa: another process"):
            add_document(store, "second writer", made_document("Wait."))
    assert_resumes(folder / "notes.slqa", done=4)


def test_a_kill_with_the_file_half_written_is_undone(folder):
    with stalled_writer(folder, unwritten=1024):
        assert (folder / "notes.slqa").stat().st_size > 2_000_000
    assert_resumes(folder / "notes.slqa", done=4)


@posix_only
def test_a_failing_disk_keeps_what_was_committed(folder, monkeypatch):
    monkeypatch.setattr(updating, "BATCH_PASSAGES", 1)
    with Store.open("notes.slqa") as store:
        with files_limited_to(200_000), pytest.raises(InputError, match=r"full.*is kept"):
            update(store, ["docs"])
        done = len(store.stamps())
    assert 1 < done < FILES
    assert_resumes(folder / "notes.slqa", done)


def test_a_full_disk_keeps_the_text_that_was_being_replaced(folder):
    with Store.open("notes.slqa") as store:
        add_document(store, "note", made_document("The old text."))
        with store._writer.writing() as connection:
            connection.execute("PRAGMA max_page_count = 1")  # no more than it has now
        with pytest.raises(InputError, match="the disk is full"):
            add_document(store, "note", made_document(*["The new text."] * 2000))
        assert list(store.readable_texts()) == [("note\n\n", "The old text.")]
        assert (sources(store, "old"), sources(store, "new")) == (["note"], [])


@posix_only
@pytest.mark.parametrize("stale_terms", [False, True])
@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_a_read_only_index_answers(folder, file_mode, folder_mode, stale_terms):
    with Store.open("notes.slqa") as store:
        update(store, ["docs/01.txt"])
    if stale_terms:
        with closing(sqlite3.connect("notes.slqa")) as connection:
            connection.executescript("UPDATE search_totals SET version = 0; DELETE FROM search")
    with public_folder() as public:
        path = public / "notes.slqa"
        shutil.copy("notes.slqa", path)
        path.chmod(file_mode)
        public.chmod(folder_mode)
        with bound_by_permissions(), Store.open(path) as store:
            assert sources(store, "k1", 1) == [f"{public}/docs/01.txt"]
            with pytest.raises(InputError, match="read-only"):
                add_document(store, "note", made_document("Refused."))
        assert path.read_bytes() == (folder / "notes.slqa").read_bytes()
        assert list(public.iterdir()) == [path]


@pytest.mark.parametrize("path", [None, "notes.slqa"])
def test_threads_ask_and_write_at_once(folder, path):
    def work(n):
        add_document(store, f"note{n}", made_document(f"Word w{n} is here.", "Filler."))
        return search(store, f"w{n}", 1).hits[0].source

    with Store.open(path) as store, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(32))) == [f"note{n}" for n in range(32)]
        assert store.count() == 64


def test_two_writers_of_one_folder_leave_each_file_in_once(folder):
    def work(_):
        with Store.open("notes.slqa") as store:
            update(store, ["docs"])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert_resumes(folder / "notes.slqa", done=FILES)
