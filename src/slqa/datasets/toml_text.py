"""TOML as people type it, with errors that know curly quotes and Windows paths."""

import re
import tomllib
from typing import Any

from slqa.errors import InputError
from slqa.text.encodings import decode

BACKSLASH_ADVICE = "write a path with / in place of \\, or put it in single quotes"

_LINE_NUMBER = re.compile(r"at line (\d+)")
_ADVICE = {
    r"(?:^|[=\[,])\s*+[“”„‘’]": 'use straight quotes, ", in place of curly ones',
    r"""^[^"'#]*[^\S \t]""": "retype its spaces, one of which is a no-break space or the like",
    r'=\s*+"[^"\\]*+\\[^"]': BACKSLASH_ADVICE,
}


def parse_toml(data: bytes, advice: str) -> dict[str, Any]:
    """`advice` ends the error, unless the line at fault shows its own cause."""
    lines = re.split(r"\r\n|\r|\n", decode(data).rstrip("\x00\x1a"))
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except tomllib.TOMLDecodeError as error:
        number = _LINE_NUMBER.search(str(error))
        line = lines[int(number[1]) - 1][:1000] if number else ""
        advice = next((cure for sign, cure in _ADVICE.items() if re.search(sign, line)), advice)
        raise InputError(f"it is not valid TOML: {error}; {advice}") from None
    except (ValueError, RecursionError):
        raise InputError("it holds a number too long or a list too deep; correct it") from None
