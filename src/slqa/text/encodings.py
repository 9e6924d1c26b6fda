"""Decode files as people save them. Line ends are left as they are, and no byte is an error."""

import codecs
import io
import re
from typing import IO

_HEAD = 8192  # bytes that decide between binary data, UTF-16 and the rest
_CHUNK = 1 << 20
_SAMPLE = 1 << 16  # bytes of non-ASCII text that decide between UTF-8 and a legacy encoding
_MARGIN = 40

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Given every encoding there is, the detector takes short texts for ones that nobody uses.
_LEGACY = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("iso8859_2", "koi8_r", "cp932", "euc_jp", "gb18030", "big5", "cp949"),
]
_NON_ASCII = re.compile(rb"[\x80-\xff]++(?:[\x00-\x7f]{1,%d}+[\x80-\xff]++)*+" % (2 * _MARGIN))
_CONTROL = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f\x7f]")
_STRAY = re.compile("[\udc80-\udcff]")
_WESTERN_PUNCTUATION = r"\xa0\xad‘’“”„«»–—…•·´"
# What other encodings look like when read as cp1252, and Western European text seldom does.
_FOREIGN = re.compile(
    rf"""
      ([^\x00-\x7f{_WESTERN_PUNCTUATION}]) (?!\1) [^\x00-\x7f{_WESTERN_PUNCTUATION}]{{2,}}
    | [\ufffdƒ] [^\x00-\x7f]?                      # unassigned bytes; Shift-JIS katakana
    | (?:‚[^\x00-\x7f])+                           # Shift-JIS hiragana
    | (?<=[a-z]) [¹³¿±¶¼¾] (?=[a-z])               # Polish and Slovak letters
    | ý | ì(?=[a-z]) | ø(?=[íá])                   # Turkish and Czech letters
    """,
    re.VERBOSE,
)


def decode(data: bytes) -> str:
    """The text of a file, in whichever encoding it was saved, without its byte-order mark."""
    return data.decode(_detect(io.BytesIO(data)), "slqa-stray")


def decode_stream(file: IO[bytes]) -> io.TextIOWrapper:
    """What `decode` would return for a seekable file, as a stream. Closing it closes `file`."""
    encoding = _detect(file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="slqa-stray", newline="")


def looks_binary(data: bytes) -> bool:
    """Whether a file that begins with `data` is not text. A stray NUL does not make it so."""
    head = data[:_HEAD]
    text = head.decode(_evident_encoding(head) or "latin-1", "replace")
    text = text.rstrip("\0") or text  # some programs pad a text file to a block's size
    return len(_CONTROL.findall(text)) + text.count("\ufffd") > 1 + len(text) // 50


def _detect(file: IO[bytes]) -> str:
    if encoding := _evident_encoding(file.read(_HEAD)):
        return encoding
    file.seek(0)
    sample = _non_ascii_sample(file)
    text = sample.decode("utf-8", "surrogateescape")
    stray = len(_STRAY.findall(text))
    valid = _count_non_ascii(text) - stray
    return "utf-8" if valid >= stray else _legacy_encoding(sample)


def _evident_encoding(head: bytes) -> str | None:
    """The encoding that a mark gives away, or the zero bytes of spaces and Latin letters."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 8:
        for encoding, top in (("utf-32-le", head[2::4] + head[3::4]), ("utf-32-be", head[::4])):
            if top.count(0) > 0.9 * len(top) and _is_clean(head, encoding):
                return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) >= max(2, len(head) / 32, 4 * min(even, odd)):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        if _is_clean(head, encoding):
            return encoding
    return None


def _is_clean(head: bytes, encoding: str) -> bool:
    text = head.decode(encoding, "replace")
    return len(_CONTROL.findall(text)) + text[:-1].count("\ufffd") <= len(text) // 50


def _non_ascii_sample(file: IO[bytes]) -> bytes:
    """The first stretches that are not ASCII, however far in, cut only between characters."""
    sample = bytearray()
    while len(sample) < _SAMPLE and (chunk := file.read(_CHUNK)):
        chunk += _up_to_a_break(file)
        for match in () if chunk.isascii() else _NON_ASCII.finditer(chunk):
            sample += chunk[max(match.start() - _MARGIN, 0) : match.end() + _MARGIN] + b"\n"
            if len(sample) >= _SAMPLE:
                break
    end = max(sample.rfind(b" ", 0, _SAMPLE), sample.rfind(b"\n", 0, _SAMPLE))
    return bytes(sample[:end] if end > _SAMPLE // 2 else sample)


def _up_to_a_break(file: IO[bytes]) -> bytes:
    """Read on to a byte below "0", which no multi-byte character holds."""
    tail = b""
    while len(tail) < _HEAD and (byte := file.read(1)):
        tail += byte
        if byte < b"0":
            break
    return tail


def _legacy_encoding(sample: bytes) -> str:
    """cp1252 unless the text reads badly in it: detectors take short Western texts for cp1250."""
    western = sample.decode("cp1252", "replace")
    foreign = sum(len(match[0]) for match in _FOREIGN.finditer(western))
    if foreign < 3 or foreign < 0.1 * _count_non_ascii(western):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_LEGACY, preemptive_behaviour=False).best()
    return "cp1252" if best is None or "cp1252" in best.could_be_from_charset else best.encoding


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _read_stray(error: UnicodeError) -> tuple[str, int]:
    """A stray byte in UTF-8 was most likely pasted from cp1252. Others cannot be recovered."""
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    text = stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd"
    return text, error.end


codecs.register_error("slqa-stray", _read_stray)
