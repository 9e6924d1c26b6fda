"""Read word vectors in GloVe's text format: a line is a word and then its numbers."""

import gzip
import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice, takewhile
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

import numpy as np

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.text.encodings import decode_stream, looks_binary

logger = logging.getLogger(__name__)

_ROWS_A_BLOCK = 4096
_LONGEST_LINE = 1 << 20
_HEADER = re.compile(r"(\d{1,12}) +([1-9]\d{0,11})")  # word2vec's and fastText's: words, width
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_FRACTION = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?", re.IGNORECASE)
_EXPECTED = "each line must be a word and its numbers, with spaces between, as in GloVe's files"


class _Row(NamedTuple):
    line: int
    word: str
    numbers: str


def read_vectors(path: Path, member: str = "") -> Iterator[tuple[list[str], Floats]]:
    """Yield blocks of words and their vectors. `member` chooses among the files of a zip."""
    lines = _lines(path, member)
    first = next(lines, None)
    header = first and _HEADER.fullmatch(first[1])
    if header:
        first = next(lines, None)
    if first is None:
        raise ModelError(f"{path} holds no word vectors; {_EXPECTED}")
    width = int(header[2]) if header else _count_numbers(first[1])
    if not width:
        raise ModelError(f"{path}: line {first[0]} does not end in numbers; {_EXPECTED}")
    rows, count = (_split(path, *line, width) for line in chain([first], lines)), 0
    while block := list(islice(rows, _ROWS_A_BLOCK)):
        count += len(block)
        yield [row.word for row in block], _parse(path, block)
    if header and count != int(header[1]):
        logger.warning("%s has %d words, though its first line says %s.", path, count, header[1])


def _count_numbers(text: str) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(text.split()[1:]))))


def _split(path: Path, line: int, text: str, width: int) -> _Row:
    if text.count(" ") == width and "  " not in text:
        return _Row(line, *text.split(" ", 1))
    # A few words of GloVe 840B hold spaces, such as ". . .".
    fields = [field for field in text.split(" ") if field]
    word = fields[:-width]
    if not word or (len(word) > 1 and _FRACTION.fullmatch(word[-1])):
        raise ModelError(
            f"{path}: line {line} has {_count_numbers(text)} numbers where {width} are expected; "
            "mend that line, or copy the file again if it was cut short"
        )
    return _Row(line, " ".join(word), " ".join(fields[-width:]))


def _parse(path: Path, block: list[_Row]) -> Floats:
    try:
        numbers = [row.numbers for row in block]
        vectors = np.loadtxt(numbers, np.float32, comments=None, delimiter=" ", ndmin=2)
        if np.isfinite(vectors).all():
            return vectors
    except ValueError:
        pass
    if len(block) > 1:  # alone, the row at fault names its line
        return np.concatenate([_parse(path, [row]) for row in block])
    raise ModelError(f"{path}: line {block[0].line} has a value that is not a number; {_EXPECTED}")


def _lines(path: Path, member: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if _head(file).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                file = stack.enter_context(archive.open(_choose(path, archive, member)))
            if _head(file).startswith(b"\x1f\x8b"):
                file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
            if looks_binary(_head(file)):
                raise ModelError(f"{path} is not text; {_EXPECTED}")
            stream = stack.enter_context(decode_stream(file))
            for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
                # Other white space, such as U+00A0, is part of a word.
                if text := line.replace("\t", " ").rstrip(" \r\n\x00\x1a"):
                    yield number, text
    except ModelError:
        raise
    except (OSError, RuntimeError) as error:  # the second is a zip with a password
        raise ModelError(f"cannot read {path} ({error}); unpack it, or copy it again") from error
    except Exception as error:  # each way of packing has errors of its own
        raise ModelError(f"{path} is damaged or cut short; copy it again") from error


def _choose(path: Path, archive: zipfile.ZipFile, member: str) -> str:
    stored = {PurePosixPath(name).name: name for name in archive.namelist() if name[-1] != "/"}
    names = sorted(name for name in stored if not name.startswith("."))
    if member not in names and len(names) != 1:
        raise ModelError(
            f"{path} holds {len(names)} files ({', '.join(names[:6])}); "
            f"name one of them, as in {path / (names[0] if names else 'FILE')}"
        )
    return stored[member if member in names else names[0]]


def _head(file: IO[bytes]) -> bytes:
    head = file.read(8192)
    file.seek(0)
    return head
