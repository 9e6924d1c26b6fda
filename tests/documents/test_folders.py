import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from slqa.documents.folders import NAMED_SKIPS, find_files
from slqa.errors import InputError

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Text")


def find(*paths, on_error=lambda path, reason: pytest.fail(f"{path}: {reason}")):
    return [path.as_posix() for path in find_files(paths, on_error)]


def test_sorted_and_none_twice():
    make("d/b.TXT", "d/a/z.md", "d/README", "d/old.doc")
    found = find("d/b.TXT", "d", "d/a", Path("d").resolve() / "a" / "..")
    assert [Path(path).name for path in found] == ["README", "z.md", "b.TXT", "old.doc"]


def test_noise_is_passed_over_in_silence(caplog):
    make("d/.git/a.txt", "d/.a.txt", "d/~$lock.docx", "d/node_modules/a.md", "d/a.txt~", "d/a.txt")
    make("d/notes.slqa", "d/notes.slqa-wal", "d/Thumbs.db")
    for name in ("d/index.db", "d/index"):
        with closing(sqlite3.connect(name)) as database:
            database.execute("create table t (a)")
    assert find("d") == ["d/a.txt"]
    assert not caplog.records


def test_what_is_named_is_always_yielded(caplog):
    make(".hidden/a.txt", "d/.a.txt", "d/a.log")
    assert find(".hidden", "d", "d/.a.txt", "d/a.log") == [".hidden/a.txt", "d/a.log", "d/.a.txt"]
    assert not caplog.records


def test_a_missing_path_stops_it_before_any_work():
    make("a.txt")
    with pytest.raises(InputError, match="gone: no such file"):
        find_files(["a.txt", "gone"], print)


def test_other_types_are_named_without_a_flood(caplog):
    make("d/a.bin", *(f"d/photo{number}.jpg" for number in range(50)))
    assert find("d") == []
    assert len(caplog.messages) == NAMED_SKIPS + 1
    assert "a.bin: unsupported type" in caplog.messages[0]
    assert caplog.messages[-1] == "skipped 51 files of unsupported types (50 .jpg, 1 .bin)"


@posix
def test_links_and_pipes():
    make("d/a.txt", "elsewhere/b.txt", "outside.txt")
    for link, target in {
        "up": "..",
        "self": "self",
        "copy.txt": "a.txt",
        "e": "../elsewhere",
    }.items():
        Path("d", link).symlink_to(target)
    Path("elsewhere/back").symlink_to("../d")
    os.mkfifo("d/pipe.txt")
    assert find("d") == ["d/a.txt", "d/e/b.txt"]


@posix
def test_what_cannot_be_listed_is_reported(monkeypatch):
    make("d/locked/a.txt", "d/z.txt")
    Path("d/drive").symlink_to("unmounted")
    iterdir = Path.iterdir

    def guarded(path):  # the root user is never refused
        if path.name == "locked":
            raise PermissionError
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", guarded)
    errors = {}
    assert find("d", on_error=errors.__setitem__) == ["d/z.txt"]
    assert errors[Path("d/locked")].startswith("no permission")
    assert errors[Path("d/drive")].startswith("missing")
