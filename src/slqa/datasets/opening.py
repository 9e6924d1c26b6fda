"""Open a data file as text, gzipped or not, and name it in any error that reading it raises."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from slqa.errors import InputError
from slqa.text.encodings import decode_stream, looks_binary

_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = (b"PK\x03\x04", b"PAR1", b"%PDF", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """A seekable stream of the file's text, with line ends as they are."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("it is a folder or a pipe; name a file")
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if _head(file).startswith(_GZIP):
                file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
            head = _head(file)
            if head.startswith(_OTHER_FORMATS) or looks_binary(head):
                raise InputError("it is not text; save it as JSON, JSON Lines or CSV")
            yield stack.enter_context(decode_stream(file))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: its gzip data is damaged or cut short; copy it again") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path") from error


def _head(file: IO[bytes]) -> bytes:
    head = file.read(8192)
    file.seek(0)
    return head
