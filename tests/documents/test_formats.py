import pickle
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_documents import blocks, column, make_docx, make_pdf, read
from slqa import extract_text
from slqa.documents.errors import UnreadableError
from slqa.documents.formats import LARGEST_FILE, detect_format, read_document
from slqa.documents.passages import cut_passages
from slqa.text.words import split_words

PDF = make_pdf(column(["Rent is due.", "", "Pets are wel-", "come."]), pageCompression=0)
DOCX = make_docx("<w:p><w:r><w:t>Rent is due.</w:t></w:r></w:p>")
OFFICE_97 = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
PIECES = [
    *"\n\r\t\f \u2029\u2028\xad\x85\U000f002a*_`|[]()<>\\#-=+:&é😀",
    *[
        "\n\n",
        "\r\n",
        "word",
        "Word. ",
        "-\n",
        "    ",
        "```",
        "---",
        "===  ===",
        "+--+",
        ".. ",
        "::",
    ],
    *[
        "| a | b |\n|-|-|\n",
        "<p>",
        "<table><tr><td>",
        "<td>",
        "<h1>",
        "&amp;",
        "&#10;",
        "> ",
        "1. ",
    ],
    *['{"text": "a"}', "Label: ", "[^", "<!--", "-->"],
]


@pytest.mark.parametrize(
    ("data", "name", "expected"),
    [
        (PDF, "-", "pdf"),
        (PDF, "wrong.txt", "pdf"),
        (DOCX, "wrong.doc", "docx"),
        (b"<!DOCTYPE html><p>Hi", "export.doc", "html"),
        ("<html><p>Hi there".encode("utf-16"), "-", "html"),
        (b'{"text": "a"}\n{"text": "b"}', "-", "jsonl"),
        (b"{not json}", "-", "plain"),
        (b"# Lease\n\nRent", "-", "markdown"),
        (b"Lease\n\n.. note:: Rent", "README", "restructured"),
        (b"Rent", "NOTES.MD", "markdown"),
        (b"# Lease", "a.txt", "plain"),
        (b"A PDF begins with %PDF-1.7", "a.txt", "plain"),
    ],
    ids=range(12),
)
def test_detection(data, name, expected):
    assert detect_format(data, name) == expected


@pytest.mark.parametrize(
    ("data", "name", "reason"),
    [
        (bytes(range(256)) * 8, "a.txt", "binary"),
        (OFFICE_97, "a.doc", "unsupported type"),
        (OFFICE_97 + "EncryptedPackage".encode("utf-16-le"), "a.docx", "encrypted"),
        (b"{\\rtf1 Rent}", "a.txt", "unsupported type"),
        (b"MIME-Version: 1.0\n\nCaf=C3=A9", "a.MHT", "unsupported type"),
        (b"", "a.pdf", "damaged"),
        (b"404 Not Found", "a.docx", "damaged"),
    ],
    ids=range(7),
)
def test_a_refusal_names_the_file_and_why(data, name, reason):
    with pytest.raises(UnreadableError) as caught:
        read(data, name)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.reason.startswith(reason)
    assert str(error) == f"{name}: {error.reason}"


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(UnreadableError, match=r"oversized.*250 MB"):
        read_document(tmp_path / "big.txt")


@pytest.mark.parametrize("suffix", ["txt", "md", "rst", "html", "jsonl"])
@pytest.mark.parametrize("text", ["", " \n", "\ufeff"])
def test_an_empty_file_has_no_passages(suffix, text):
    assert cut_passages(read(text, f"a.{suffix}")) == []


def test_the_examples_are_read():
    folder = Path(__file__).parents[2] / "examples" / "apollo"
    titles = [read_document(path).title for path in sorted(folder.iterdir())]
    assert titles == ["Apollo 11", "Apollo 12", "Apollo 13", "Apollo 17"]
    assert "replacement for Ken Mattingly" in extract_text(folder / "apollo-13.pdf")


def check_invariants(document):
    assert len(document.readable) == len(document.text)
    assert all(0 <= block.start < block.end <= len(document.text) for block in document.blocks)
    assert all(one.end < other.start for one, other in pairwise(document.blocks))
    passages = cut_passages(document)
    words = split_words(document.readable)
    for start, end in zip(words.starts, words.ends, strict=True):
        assert any(p.start <= start and end <= p.start + len(p.text) for p in passages)
    for one, other in pairwise(document.blocks):
        assert split_words(f"a{document.readable[one.end : other.start]}b").breaks[-1]
    for passage in passages:
        assert passage.text == document.text[passage.start :][: len(passage.text)]
        assert passage.readable == document.readable[passage.start :][: len(passage.text)]


@pytest.mark.parametrize("suffix", ["txt", "md", "rst", "html", "jsonl"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_keeps_its_offsets(suffix, text):
    with suppress(UnreadableError):
        document = read(text, f"a.{suffix}")
        check_invariants(document)
        if suffix in ("txt", "md", "rst"):
            assert document.text == text


@pytest.mark.parametrize("suffix", ["txt", "md", "rst", "html"])
@given(pieces=st.lists(st.sampled_from([*PIECES, *"\n" * 8]), max_size=20))
def test_line_ends_do_not_change_what_is_read(suffix, pieces):
    text = "".join(pieces).replace("\r", "")
    unix, windows, mac = (read(text.replace("\n", e), f"a.{suffix}") for e in ("\n", "\r\n", "\r"))
    assert blocks(unix) == blocks(windows) == blocks(mac)


@given(st.lists(st.text("ab .:\t", max_size=12), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_plain_text_loses_no_word(lines, end):
    text = end.join(lines)
    assert " ".join(blocks(read(text, "a.txt"))).split() == text.split()


@pytest.mark.parametrize("original", [PDF, DOCX], ids=["pdf", "docx"])
@given(changes=st.lists(st.tuples(st.integers(8, 1500), st.integers(0, 255)), max_size=4))
def test_a_damaged_file_is_read_or_refused(original, changes):
    data = bytearray(original)
    for place, byte in changes:
        data[place % len(data)] = byte
    with suppress(UnreadableError):
        check_invariants(read(bytes(data), "a"))
