"""Tell what type a file is, and read it with the module for that type."""

import json
import os
import re
from importlib import import_module
from pathlib import Path, PurePath

from slqa.documents.document import Document
from slqa.documents.errors import UnreadableError
from slqa.text.encodings import decode, looks_binary

MEGABYTE = 1_000_000
LARGEST_FILE = 250 * MEGABYTE  # a PDF or a DOCX, which is mostly pictures at that size
LARGEST_TEXT = 100 * MEGABYTE  # any other file, and the XML that a DOCX unzips to

#: Each format is a module of this package with a function `read(data, name) -> Document`.
SUFFIXES = {
    suffix: module
    for module, suffixes in {
        "plain": ".txt .text",
        "markdown": ".md .markdown .mdown .mkd .mdx .qmd .rmd",
        "restructured": ".rst .rest",
        "html": ".html .htm .xhtml",
        "docx": ".docx .docm .dotx",
        "pdf": ".pdf",
        "jsonl": ".jsonl .ndjson",
    }.items()
    for suffix in suffixes.split()
}
#: Documents that a user would expect to be read, so each is refused by name.
UNSUPPORTED = frozenset(
    """.doc .epub .key .mht .mhtml .msg .odp .ods .odt .pages .ppt .pptx .rtf .wpd .xls .xlsx
    """.split()  # noqa: SIM905
)
CONVERT = "save it as PDF, DOCX or text"

_SAMPLE = 65_536
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_OFFICE_97 = b"\xd0\xcf\x11\xe0"  # also the wrapper of a DOCX that has a password
_HTML = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?>(?:<!--.*?-->\s*+))*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_SIGNS = {
    "html": re.compile(r"\A\s*+<(?:p|div|h1|h2|table|article|section|main|meta|title)[\s>]", re.I),
    "restructured": re.compile(r"^\.\. (?:[\w-]+::|_[\w -]+:)", re.MULTILINE),
    "markdown": re.compile(r"^#{1,6} \S|^```|^\| ?:?---|\w\]\(\S|\*\*\w[^*\n]*+\*\*", re.MULTILINE),
}


def extract_text(path: str | os.PathLike[str]) -> str:
    """The text that the `start` and `end` of an answer from this file index."""
    return read_document(path).text


def read_document(path: str | os.PathLike[str]) -> Document:
    """Read a file in this process. `DocumentLoader` also survives one that hangs its parser."""
    return read_bytes(read_file(path), os.fspath(path))


def read_bytes(data: bytes, name: str) -> Document:
    """Read the content of a file. `name` is for errors, and its suffix is a hint at the type."""
    reader = import_module(f"slqa.documents.{detect_format(data, name)}")
    document: Document = reader.read(data, name)
    return document


def read_file(path: str | os.PathLike[str]) -> bytes:
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            check_size(size, LARGEST_FILE, name)
            return file.read() if size else file.read(LARGEST_FILE + 1)  # a pipe has no size
    except PermissionError:
        raise UnreadableError(name, "no permission to read it") from None
    except OSError as error:
        raise UnreadableError(name, f"cannot be opened ({error.strerror})") from None


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        reason = f"oversized: more than the limit of {limit // MEGABYTE} MB; split it into parts"
        raise UnreadableError(name, reason)


def detect_format(data: bytes, name: str) -> str:
    """Name the module that reads `data`. What the content shows wins over the suffix."""
    check_size(len(data), LARGEST_FILE, name)
    suffix = PurePath(name).suffix.lower()
    claimed = SUFFIXES.get(suffix)
    if _PDF.match(data) or (claimed == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if data.startswith(b"PK\x03\x04"):
        return "docx"
    if data.startswith(_OFFICE_97):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError(name, "encrypted: save a copy without the password")
        raise UnreadableError(name, f"unsupported type (Office 97-2003); {CONVERT}")
    if data.startswith(b"{\\rtf"):
        raise UnreadableError(name, f"unsupported type (RTF); {CONVERT}")

    binary = looks_binary(data)
    # Only ASCII signs are looked for, and this finds them in UTF-16 too.
    sample = "" if binary else data[:_SAMPLE].replace(b"\0", b"").decode("ascii", "ignore")
    is_html = _HTML.match(sample) is not None
    if claimed in ("pdf", "docx") and not is_html:
        raise UnreadableError(name, f"damaged: its content is not that of a {suffix} file")
    if suffix in UNSUPPORTED and not is_html:
        raise UnreadableError(name, f"unsupported type ({suffix}); {CONVERT}")
    if binary:
        raise UnreadableError(name, "binary: it holds no text to read")
    check_size(len(data), LARGEST_TEXT, name)
    return "html" if is_html else claimed or _guess(sample, data)


def _guess(sample: str, data: bytes) -> str:
    if sample.lstrip().startswith("{"):
        try:
            json.loads(decode(data).lstrip().partition("\n")[0])
        except (ValueError, RecursionError):
            return "plain"
        return "jsonl"
    return next((module for module, sign in _SIGNS.items() if sign.search(sample)), "plain")
