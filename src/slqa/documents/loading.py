"""Read documents so that one which hangs or crashes its parser costs only itself."""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Self

from slqa.documents.document import Document
from slqa.documents.errors import UnreadableError
from slqa.documents.formats import detect_format, read_bytes, read_file

TIME_LIMIT = 120.0  # seconds a file
MEMORY_LIMIT = 4 << 30  # bytes, for the child

_NATIVE = frozenset({"pdf", "docx", "html"})  # parsed by C code, which Python cannot interrupt
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from slqa.documents.loading import _serve; _serve()"
)


class DocumentLoader:
    """Reads files, the risky ones in a child process that starts at need and is used again.

    The child is a plain subprocess, not one of `multiprocessing`: it needs no fork, never imports
    the caller's `__main__`, and may be started by a daemonic worker. Threads may share a loader.
    """

    def __init__(self, time_limit: float = TIME_LIMIT) -> None:
        self.time_limit = time_limit
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, path: str | os.PathLike[str]) -> Document:
        """Read a file, or raise `UnreadableError`."""
        return self.load_bytes(read_file(path), os.fspath(path))

    def load_bytes(self, data: bytes, name: str) -> Document:
        """Read the content of a file, or raise `UnreadableError`."""
        if detect_format(data, name) not in _NATIVE:
            return read_bytes(data, name)
        with self._lock:
            result = self._ask_child(data, name)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        """End the child, if there is one. The loader may still be used."""
        with self._lock:
            child, self._child = self._child, None
            if child is not None:
                child.kill()
                with suppress(OSError), child:  # closes the pipes and waits
                    pass

    def _ask_child(self, data: bytes, name: str) -> Document | Exception:
        if self._child is None or self._child.poll() is not None:
            self.close()
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        child = self._child
        assert child.stdin is not None and child.stdout is not None
        late = threading.Event()

        def stop() -> None:
            late.set()
            child.kill()

        timer = threading.Timer(self.time_limit, stop)
        timer.start()
        result: Document | Exception | None = None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                pickle.dump((data, name, self.time_limit), child.stdin)
                child.stdin.flush()
                result = pickle.load(child.stdout)
        finally:
            timer.cancel()
            timer.join()
            if result is None or late.is_set():  # after Ctrl-C too: no reply may be left waiting
                self.close()
        if result is not None:
            return result
        if late.is_set():
            return UnreadableError(name, f"timed out: not read within {self.time_limit:g} seconds")
        return UnreadableError(name, "damaged: it crashed the parser or used up its memory")


def _limit_memory() -> None:
    """A small PDF can describe more objects than any machine holds. Only Linux enforces this."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if not 0 <= soft <= MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _serve() -> None:
    """Answer requests from standard input until the parent closes it."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a parser prints must not land among the replies
    _limit_memory()
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        data, name, time_limit = pickle.load(requests)
        # Ends a hung child whose parent was killed. This watchdog runs without the GIL.
        faulthandler.dump_traceback_later(time_limit + 5, exit=True)
        result: Document | Exception
        try:
            result = read_bytes(data, name)
        except (UnreadableError, ImportError) as error:
            result = error
        except Exception as error:
            result = UnreadableError(name, f"damaged: the parser failed with {error!r:.100}")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, replies)
        replies.flush()
