"""Walk through JSON that is too large to hold, one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from slqa.errors import InputError

LONGEST_VALUE = 500_000_000  # characters
_CHUNK = 1 << 16
_LONGEST_TOKEN = 16  # an error this close to the buffer's end may be only a token cut in two
# Files that were joined together keep their byte-order marks; DOS tools end one with Ctrl-Z.
_SPACE = re.compile(r"[\s\ufeff\x00\x1a]*")
# Numbers stay as they were written: an id or an answer is text, even if it looks like a number.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


class JsonStream:
    """A cursor over any number of JSON values, so JSON Lines too. Numbers are read as strings."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self._line = 1  # of the buffer's start

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        """Read the next value whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if not (cut and self._read_more()):
                    raise self._error(error.msg.removesuffix(" at"), error.pos) from None
            except RecursionError:
                raise self._error("nested too deeply", self._at) from None
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._at = end
                    return value

    def items(self) -> Iterator[Any]:
        """Read the array that comes next, an item at a time."""
        for _ in self._members("[", "]"):
            yield self.value()

    def keys(self) -> Iterator[str]:
        """Walk the object that comes next. The caller reads each key's value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._error("expecting a name in double quotes", self._at)
            key = self.value()
            self._take(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._error(f"expecting '{mark}'", self._at)
        self._at += 1

    def _is_near_end(self, position: int) -> bool:
        return position > len(self._buffer) - _LONGEST_TOKEN

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        if held > LONGEST_VALUE:
            raise InputError(f"one row or article is over {LONGEST_VALUE:,} characters; split it")
        more = self._text.read(max(_CHUNK, held))  # doubling keeps a long value's retries linear
        if more:
            self._line += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _error(self, problem: str, position: int) -> InputError:
        if position >= len(self._buffer):
            return InputError("the JSON ends too soon; the file may be cut short, so copy it again")
        line = self._line + self._buffer.count("\n", 0, position)
        near = self._buffer[position : position + 30]
        return InputError(
            f"line {line} is not valid JSON ({problem.lower()}: {near!r}); correct it"
        )
