import os
import threading
import time

import numpy as np
import pytest

from slqa.runtime import cores, session
from slqa.runtime.cores import has_one_core, side_by_side
from slqa.runtime.graph import Graph


def test_work_that_runs_side_by_side_spreads_no_further():
    def inner(_):
        return set(side_by_side(lambda _: threading.get_ident(), range(8), 2))

    assert all(len(threads) == 1 for threads in side_by_side(inner, range(2), 2))
    assert side_by_side(lambda _: has_one_core(), range(2), 2) == [True, True]
    assert side_by_side(lambda _: has_one_core(), range(1), 2) == [False]
    assert side_by_side(lambda _: has_one_core(), range(2), 16) == [False, False]
    assert not has_one_core()


def test_the_caller_works_beside_its_helpers_and_results_keep_their_order():
    together = threading.Barrier(3, timeout=30)

    def work(number):
        together.wait()
        return number, threading.get_ident()

    numbers, threads = zip(*side_by_side(work, range(12), 3), strict=True)
    assert numbers == tuple(range(12))
    assert len(set(threads)) == 3 and threading.get_ident() in threads


@pytest.mark.parametrize("kind", [ValueError, IndexError])
def test_the_first_items_error_is_raised_and_no_more_work_starts(kind):
    together, started = threading.Barrier(2, timeout=30), []

    def work(number):
        started.append(number)
        together.wait()
        raise kind(f"item {number}")

    with pytest.raises(kind, match="item 0"):
        side_by_side(work, range(100), 2)
    assert sorted(started) == [0, 1]


def test_an_interrupt_stops_the_helpers():
    caller, started = threading.get_ident(), []

    def work(number):
        if threading.get_ident() == caller:
            raise KeyboardInterrupt
        started.append(number)
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        side_by_side(work, range(2000), 2)
    assert len(started) < 1000 and not has_one_core()


def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cores.usable_cores() == 64
    for text, expected in (("max 100000", 64), ("150000 100000", 2), ("1000 100000", 1)):
        (tmp_path / "cpu.max").write_text(f"{text}\n")
        assert cores.usable_cores() == expected


@pytest.mark.parametrize("cache_emptied", [False, True])
def test_a_session_gives_one_result_on_one_core_or_several(tmp_path, monkeypatch, cache_emptied):
    graph, path, opened = Graph(), tmp_path / "graph.onnx", []
    square = np.random.default_rng(0).random((300, 300), np.float32)
    graph.save(path, [graph.linear(graph.input("rows", 300, 300), square)])
    real = session._open
    monkeypatch.setattr(session, "_open", lambda p, n: opened.append(n) or real(p, n))
    run = session.Session(path, 2)
    (expected,) = run(rows=square)
    assert opened == [2]
    if cache_emptied:
        path.unlink()
    for (result,) in side_by_side(lambda _: run(rows=square), range(4), 2):
        np.testing.assert_array_equal(result, expected)
    assert opened == [2, 1]
