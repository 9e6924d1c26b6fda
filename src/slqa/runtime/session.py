"""One ONNX Runtime session, set up the same way for every graph."""

import os
from numbers import Integral
from pathlib import Path

import onnxruntime

from slqa.arrays import Floats
from slqa.errors import InputError

# Windows builds report usage through the system unless told not to.
onnxruntime.disable_telemetry_events()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cores_for(threads: int | None) -> int:
    """How many cores a user's `threads` means: all of them for None, and never more."""
    if threads is not None and (not isinstance(threads, Integral) or threads < 1):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}")
    return min(threads or usable_cores(), usable_cores())


class Session:
    """A graph that any number of threads may call at once."""

    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures arrive as exceptions
        # A plan kept for each input shape only costs memory when every text has its own length.
        options.enable_mem_pattern = False
        # Sessions take turns, so an idle one must not spin on the cores that the next one needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Floats) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs
