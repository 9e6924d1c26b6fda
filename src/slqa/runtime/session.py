"""One ONNX Runtime session, set up the same way for every graph."""

import threading
from pathlib import Path

import onnxruntime

from slqa.arrays import Floats, Halves
from slqa.runtime.cores import has_one_core

# Windows builds report usage through the system unless told not to.
onnxruntime.disable_telemetry_events()


class Session:
    """A graph that any number of threads may call at once.

    A lone call shares its products among `threads`. Calls that run side by side go to a second
    copy that has one thread, since helpers would only take cores from the other calls.
    """

    def __init__(self, path: Path, threads: int) -> None:
        self._path, self._lock = path, threading.Lock()
        self._shared = _open(path, threads)
        self._single = self._shared if threads == 1 else None

    def __call__(self, **inputs: Floats | Halves) -> list[Floats]:
        session = (self._single or self._open_single()) if has_one_core() else self._shared
        outputs: list[Floats] = session.run(None, inputs)
        return outputs

    def _open_single(self) -> onnxruntime.InferenceSession:
        with self._lock:
            try:
                self._single = self._single or _open(self._path, 1)
            except Exception:  # the cache may have been emptied since; the results are the same
                self._single = self._shared
            return self._single


def _open(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    # A plan kept for each input shape only costs memory when every text has its own length.
    options.enable_mem_pattern = False
    # Sessions take turns, so an idle one must not spin on the cores that the next one needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
