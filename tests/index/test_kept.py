import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from made_indexes import bound_by_permissions, files_limited_to, posix_only, public_folder
from slqa.errors import InputError
from slqa.index import kept as keeping
from slqa.index.kept import KeptEncodings


def values(*keys):
    return {key: random.Random(key).randbytes(40_000) for key in keys}


def store(kept, values):
    for key, value in values.items():
        kept.put(key, value)


def fetch(kept, keys):
    return {key: value for key in keys if (value := kept.get(key)) is not None}


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    monkeypatch.delenv("SLQA_ENCODINGS_GB", raising=False)
    with closing(KeptEncodings()) as kept:
        store(kept, values("a", "b"))
        yield kept


def test_values_come_back_in_another_process(kept):
    code = "from slqa.index.kept import KeptEncodings\nkept = KeptEncodings()\n"
    code += "kept.put('c', kept.get('a'))"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert fetch(kept, ["b", "c", "z"]) == {"b": values("b")["b"], "c": values("a")["a"]}
    assert (kept.has("a"), kept.has("z"), kept.cap) == (True, False, 4 * 10**9)


def test_reading_does_not_write(kept):
    before = kept.path.read_bytes()
    assert fetch(kept, "ab") == values("a", "b")
    assert kept.path.read_bytes() == before


def test_the_least_recently_used_go_first(kept, monkeypatch):
    tomorrow = time.time() + 86_400
    monkeypatch.setattr(keeping.time, "time", lambda: tomorrow)
    fetch(kept, "a")
    kept.cap = 170_000
    store(kept, values("c", "d"))
    assert fetch(kept, "abcd") == values("a", "c", "d")
    store(kept, values(*"efghijk"))
    assert fetch(kept, "abcdefghijk") == values(*"ijk")
    assert kept.path.stat().st_size <= kept.cap


def test_threads_share_it(kept):
    def work(n):
        store(kept, values(str(n), "a"))
        return fetch(kept, [str(n), "a"]) == values(str(n), "a")

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(40)))


@pytest.mark.parametrize("setting", ["lots", "-1", "nan", "inf"])
def test_a_cap_that_is_no_size_is_named(monkeypatch, setting):
    monkeypatch.setenv("SLQA_ENCODINGS_GB", setting)
    with pytest.raises(InputError, match="SLQA_ENCODINGS_GB"):
        KeptEncodings()


def test_a_cap_of_zero_keeps_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    monkeypatch.setenv("SLQA_ENCODINGS_GB", "0")
    with closing(KeptEncodings()) as kept:
        store(kept, values("a"))
        assert (fetch(kept, "a"), list(tmp_path.iterdir())) == ({}, [])


@posix_only
def test_only_its_owner_can_read_it(kept):
    assert [path.stat().st_mode & 0o077 for path in (kept.path, kept.path.parent)] == [0, 0]


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[:20_000]])
def test_a_damaged_cache_starts_afresh(kept, caplog, damage):
    kept.close()
    kept.path.write_bytes(damage(kept.path.read_bytes()))
    assert fetch(kept, "ab") == {}
    store(kept, values("c"))
    assert fetch(kept, "abc") == values("c")
    assert len(caplog.messages) == 1


def test_a_changed_value_is_never_served(kept):
    kept.close()
    part = values("a")["a"][20_000:20_016]
    kept.path.write_bytes(kept.path.read_bytes().replace(part, bytes(16)))
    assert fetch(kept, "ab") == values("b")
    store(kept, values("a"))
    assert fetch(kept, "ab") == values("a", "b")


@posix_only
def test_a_cache_deleted_while_in_use_starts_afresh(kept, caplog):
    kept.path.unlink()
    store(kept, values("c"))
    assert (fetch(kept, "abc"), caplog.messages) == (values("c"), [])


def test_a_locked_cache_is_waited_for_once(kept, caplog, monkeypatch):
    monkeypatch.setattr(keeping, "_PAUSE_SECONDS", 3600)
    with closing(sqlite3.connect(kept.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        store(kept, values("c"))
        assert fetch(kept, "a") == {}
    assert not kept.has("a")
    later = time.monotonic() + 3601
    monkeypatch.setattr(keeping.time, "monotonic", lambda: later)
    assert fetch(kept, "abc") == values("a", "b")
    assert len(caplog.messages) == 1


@posix_only
def test_a_full_cache_still_serves(kept, caplog):
    with files_limited_to(kept.path.stat().st_size):
        store(kept, values("c"))
    assert fetch(kept, "abc") == values("a", "b")
    assert len(caplog.messages) == 1


@posix_only
@pytest.mark.parametrize("filled", [values("a"), {}])
def test_a_read_only_cache_serves_what_it_has(monkeypatch, caplog, filled):
    with public_folder() as public:
        monkeypatch.setenv("SLQA_CACHE", str(public))
        with closing(KeptEncodings()) as kept:
            store(kept, filled)
        for path in public, *public.rglob("*"):
            path.chmod(0o555)
        with bound_by_permissions(), closing(KeptEncodings()) as kept:
            store(kept, values("b"))
            assert fetch(kept, "ab") == filled
    assert len(caplog.messages) == 1
