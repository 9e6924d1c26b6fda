"""Small folders and indexes to search, and the hard conditions that they meet."""

import os
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from slqa.documents.document import Block, Document
from slqa.index.search import search

NOBODY = 65534

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and limits")


def write_files(folder, texts):
    for name, text in texts.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        os.utime(path, (1e9, 1e9))  # long ago, so that the time can be trusted


def made_document(*paragraphs, title=None):
    """A document with a passage for each paragraph, which is a text or a (heading, text)."""
    text, blocks = "", []
    for paragraph in paragraphs:
        *headings, words = (paragraph,) if isinstance(paragraph, str) else paragraph
        blocks.append(Block(len(text), len(text) + len(words), tuple(headings), opens_record=True))
        text += words + "\n\n"
    return Document(text=text, readable=text, blocks=tuple(blocks), title=title)


def sources(store, question, depth=5, within=()):
    return [Path(hit.source).as_posix() for hit in search(store, question, depth, within).hits]


@contextmanager
def public_folder():
    """A folder that any user may enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


@contextmanager
def bound_by_permissions():
    """Permissions do not bind root, so root acts as another user meanwhile."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@contextmanager
def files_limited_to(size):
    """Writing a file past `size` bytes fails, as it would on a full disk."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
