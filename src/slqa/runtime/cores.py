"""How many cores there are, and how to spread texts over them."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import TypeVar

from slqa.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_thread = threading.local()


def usable_cores() -> int:
    """Those that the process may run on, or fewer where a container limits its share of time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # the quota is "max" where there is none
        quota, period = map(int, _QUOTA.read_bytes().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def cores_for(threads: int | None) -> int:
    """How many cores a user's `threads` means: all of them for None, and never more."""
    if threads is not None and (not isinstance(threads, Integral) or threads < 1):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}")
    return min(threads or usable_cores(), usable_cores())


def side_by_side(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """`map` on `threads` threads. ONNX Runtime releases the interpreter while it works.

    The caller's thread is one of them: it has a core already, and a new one must wait for one.
    """
    if threads == 1 or len(items) < 2 or has_one_core():
        return list(map(work, items))
    crowded = 2 * len(items) > threads  # a few items may each spread over the spare cores
    waiting = deque(range(len(items)))
    results: dict[int, R] = {}
    errors: dict[int, Exception] = {}

    def take_turns() -> None:
        keep_to_one_core(crowded)
        with suppress(IndexError):  # none is left
            while not errors:
                number = waiting.popleft()
                try:
                    results[number] = work(items[number])
                except Exception as error:
                    errors[number] = error

    with ThreadPoolExecutor(threads - 1, "slqa") as pool:
        try:
            helpers = [pool.submit(take_turns) for _ in range(min(threads, len(items)) - 1)]
            take_turns()
        finally:
            waiting.clear()  # so that Ctrl-C stops the helpers too
            keep_to_one_core(False)
    for helper in helpers:
        helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(items))]


def keep_to_one_core(keep: bool) -> None:
    """Say whether the other cores are busy, so that this thread's work should not spread."""
    _thread.has_one_core = keep


def has_one_core() -> bool:
    return getattr(_thread, "has_one_core", False)
