import textwrap

import pytest

from sample_documents import blocks, headings_over, read
from slqa.documents.passages import cut_passages
from slqa.text.words import split_words

FIRST = (
    "The lease was signed in Utrecht by Dr. Ottoline Marsh and the Blue Heron Housing Company on "
    "1 May 2019. It runs for five years. Either party may end it with three months of notice."
)
SECOND = "The rent is due on the first day of each month, and is paid into the landlord's account."


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [30, 41, 52, 60, 72, 80])
def test_hard_wrapped_paragraphs_stay_whole(end, width):
    text = "\n\n".join(textwrap.fill(part, width) for part in (FIRST, SECOND)).replace("\n", end)
    document = read(text, "lease.txt")
    assert document.text == text
    assert blocks(document) == [FIRST, SECOND]
    second = cut_passages(document)[1]
    assert second.line == len(textwrap.wrap(FIRST, width)) + 2


def test_a_paragraph_on_each_line():
    document = read(f"Lease\n{FIRST}\nRent\n{SECOND}\n{FIRST}\n", "lease.txt")
    assert blocks(document) == ["Lease", FIRST, "Rent", SECOND, FIRST]
    assert headings_over(document, "rent is due") == ("Lease", "Rent")
    assert split_words(document.readable).breaks.sum() == 4


def test_wrapped_paragraphs_without_blank_lines():
    text = "\n".join(textwrap.fill(part, 72) for part in (FIRST, SECOND))
    assert blocks(read(text, "lease.txt")) == [FIRST, SECOND]


@pytest.mark.parametrize(
    "lines",
    [
        ["Tenant: Ana Marsh", "Landlord: Bo Lind", "Rent: 900 EUR"],
        ["tenant: Ana Marsh", "landlord: Bo Lind", "rent: 900 EUR"],
        ["Bring these:", "- a passport", "- two photos"],
        ["1. Open the lid", "2. Press start"],
    ],
)
def test_an_answer_cannot_run_from_one_item_into_the_next(lines):
    document = read("\n".join(lines), "form.txt")
    assert blocks(document) == lines
    assert len(cut_passages(document)) == 1


@pytest.mark.parametrize(
    "text", ["It was signed by Ottoline\nMarsh in 1999.", "It was signed by Dr.\nMarsh in 1999."]
)
def test_a_name_may_cross_a_line_end(text):
    assert len(read(text, "note.txt").blocks) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Costs are reim-\nbursed.", "Costs are reimbursed."),
        ("Costs are reim-\r\n   bursed.", "Costs are reimbursed."),
        ("It is well-\nknown.", "It is well-known."),
        ("A re\xad\nfund is due.", "A refund is due."),
        ("From 1990-\n1995 on.", "From 1990-1995 on."),
        ("An Anglo-\nSaxon hoard.", "An Anglo-Saxon hoard."),
        ("Both short-\nand long-term.", "Both short- and long-term."),
        ("\x1b[1;32mCosts are reim-\x1b[0m\nbursed.", "Costs are reimbursed."),
        ("Her husb-\nand came.", "Her husband came."),
        ("A wall, a clock, a wall-\nclock.", "A wall, a clock, a wall-clock."),
        ("A co-op is a co-\nop.", "A co-op is a co-op."),
        ("Wellness is well-\nness.", "Wellness is wellness."),
    ],
)
def test_hyphens_at_line_ends(text, expected):
    assert blocks(read(text, "note.txt")) == [expected]


def test_underlined_headings():
    document = read("Lease\n=====\n\nRent\n----\nIt is due.\n", "lease.txt")
    assert document.title == "Lease"
    assert headings_over(document, "due") == ("Lease", "Rent")


def test_form_feeds_turn_pages():
    [passage] = cut_passages(read("One fact.\n\fTwo facts.\n\f\fFour facts.\n\f", "out.txt"))
    places = [passage.locate(passage.text.index(word)) for word in ("One", "Two", "Four")]
    assert places == [(1, 1), (2, 2), (4, 3)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_encodings(encoding):
    assert read("Café costs £5 – naïve".encode(encoding), "a.txt").text == "Café costs £5 – naïve"
