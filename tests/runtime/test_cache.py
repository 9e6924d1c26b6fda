import os

import pytest

from slqa.runtime.cache import Cache


def fill(folder):
    (folder / "value").write_bytes(b"x" * 100)


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    return tmp_path / "test"


def test_the_least_recently_used_entries_go_first(entries):
    cache = Cache("test", cap=250)
    for age, key in enumerate("ab", 1):
        cache.load(key, fill, str)
        os.utime(entries / key, (age, age))
    cache.load("a", None, str)
    cache.load("c", fill, str)
    assert sorted(path.name for path in entries.iterdir()) == ["a", "c"]


def test_a_build_that_fails_leaves_nothing(entries):
    def fail(folder):
        fill(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Cache("test", cap=250).load("a", fail, str)
    assert not list(entries.iterdir())
