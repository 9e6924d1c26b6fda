import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import (
    BalancedColumns,
    Paragraph,
    SimpleDocTemplate,
    Table,
)

from sample_documents import blocks, column, headings_over, make_pdf, read
from slqa.documents.errors import UnreadableError
from slqa.documents.passages import cut_passages

LEFT = (
    "The bridge over the river was planned by the town council in 1928 and opened four years "
    "later, after a flood had twice carried away the piers that were meant to hold it."
)
RIGHT = (
    "A tunnel was dug beside it in 1987, because the traffic had grown far beyond what the "
    "builders of the old bridge could have foreseen when they drew it."
)


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)


def page_of(document, words):
    [passage] = [passage for passage in cut_passages(document) if words in passage.text]
    return passage.locate(passage.text.index(words))[0]


def test_broken_words_are_whole_and_on_the_right_page():
    first = [
        "Travel that was agreed beforehand is reim-",
        "bursed at the rate that is widely well-",
    ]
    second = ["known to staff. Meals are paid for sepa-"]
    document = read(make_pdf(column(first), column(second), column(["rately by Ana."])), "a.pdf")
    assert blocks(document) == [
        "Travel that was agreed beforehand is reimbursed at the rate that is widely well-known to "
        "staff. Meals are paid for separately by Ana."
    ]
    words = "reimbursed", "well-known", "staff", "separately", "by Ana"
    assert [page_of(document, word) for word in words] == [1, 1, 2, 2, 3]


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 9", "Acme Ltd | {}"])
def test_running_text_does_not_interrupt_a_paragraph(count, footer):
    lines = textwrap.wrap(f"{LEFT} {RIGHT}", 24)
    parts = [lines[len(lines) * i // count : len(lines) * (i + 1) // count] for i in range(count)]
    pages = [
        [(72, 800, "Contract 4417"), *column(part), (280, 40, footer.format(number))]
        for number, part in enumerate(parts, 1)
    ]
    document = read(make_pdf(*pages), "a.pdf")
    once = ["Contract 4417", "Acme Ltd | 1"] if "Acme" in footer else ["Contract 4417"]
    assert blocks(document) == [*once, f"{LEFT} {RIGHT}"]
    assert page_of(document, "drew") == count


def test_pages_that_are_alike_keep_their_values():
    pages = [
        [(72, 740, f"Tenant: {name}"), (72, 700, f"Rent: {rent}")]
        for name, rent in [("Ana", 900), ("Bo", 901)]
    ]
    assert blocks(read(make_pdf(*pages), "a.pdf")) == [
        "Tenant: Ana",
        "Rent: 900",
        "Tenant: Bo",
        "Rent: 901",
    ]


def test_a_number_in_a_sentence_is_not_the_number_of_its_page():
    document = read(make_pdf(*[column([f"Room {n} is blue."]) for n in (1, 2, 3)]), "a.pdf")
    assert [page_of(document, f"Room {n}") for n in (1, 2, 3)] == [1, 2, 3]


def test_soft_hyphens_are_dropped():
    registerFont(TTFont("Vera", "Vera.ttf"))
    lines = ["A re\xadfund is paid with no de\xad", "lay at all."]
    page = [(*item, 10, "Vera") for item in column(lines)]
    assert read(make_pdf(page), "a.pdf").text == "A refund is paid with no delay at all."


def test_pages_that_are_the_same_are_still_read():
    document = read(make_pdf(*3 * [[(72, 740, "Rent is due.")]]), "a.pdf")
    assert page_of(document, "Rent") == 1
    assert len(document.page_starts) == 3


@pytest.mark.parametrize("drawn", ["by column", "by row", "backwards"])
def test_two_columns(drawn):
    items = column(textwrap.wrap(LEFT, 45)) + column(textwrap.wrap(RIGHT, 45), x=310)
    if drawn != "by column":
        items.sort(key=lambda item: item[1], reverse=drawn == "by row")
    title = (150, 780, "Crossings of the river since 1900", 18)
    assert blocks(read(make_pdf([title, *items]), "a.pdf")) == [title[2], LEFT, RIGHT]


@pytest.mark.parametrize(
    "lines",
    [
        (
            ["The bridge over the river opened.", "It was painted red in 1950."],
            ["The tunnel was dug in 1987.", "It carries two lanes of cars."],
        ),
        (
            ["The deposit is held by", "the Blue Heron Bank."],
            ["The keys are kept by", "the caretaker."],
        ),
    ],
)
def test_short_columns(lines):
    document = read(make_pdf(column(lines[0]) + column(lines[1], x=320)), "a.pdf")
    assert " ".join(blocks(document)) == " ".join([*lines[0], *lines[1]])


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("style", [{"spaceAfter": 8}, {"firstLineIndent": 14, "alignment": 4}])
def test_typeset_paragraphs(columns, style):
    texts = [f"{LEFT} That is fact {number}. {RIGHT} So says book {number}" for number in range(9)]
    story = [Paragraph(f"{text}.", ParagraphStyle("body", **style)) for text in texts]
    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=(595, 400)).build(
        [BalancedColumns(story, columns)] if columns > 1 else story
    )
    document = read(file.getvalue(), "a.pdf")
    assert " ".join(blocks(document)) == ". ".join(texts) + "."
    assert all(block.endswith(".") for block in blocks(document))
    assert len(document.blocks) >= 7


def test_headings_by_size_and_weight():
    page = [
        (72, 780, "Crossings", 20),
        (72, 750, "Bridges", 14),
        (72, 730, "The old one", 10, "Helvetica-Bold"),
        *column(textwrap.wrap(LEFT, 90), top=717),
        (72, 660, "Tunnels", 14),
        *column(textwrap.wrap(RIGHT, 90), top=640),
    ]
    document = read(make_pdf(page), "a.pdf")
    assert document.title == "Crossings"
    assert headings_over(document, "1928") == ("Crossings", "Bridges", "The old one")
    assert headings_over(document, "1987") == ("Crossings", "Tunnels")


def test_table_rows_carry_their_headers():
    rows = [
        ["Model", "Net mass", "Colour"],
        ["X200", "2 kg", "dark red\nor black"],
        ["X300", "3 kg", "blue"],
    ]
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table(rows, style=[("VALIGN", (0, 0), (-1, -1), "TOP")])])
    assert blocks(read(file.getvalue(), "a.pdf")) == [
        "Model: X200; Net mass: 2 kg; Colour: dark red or black.",
        "Model: X300; Net mass: 3 kg; Colour: blue.",
    ]


def test_a_table_over_pages_is_not_taken_for_running_text():
    rows = [[f"X{number}", f"{number % 7} kg", "blue"] for number in range(100)]
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table([["Model", "Mass", "Colour"], *rows], repeatRows=1)])
    document = read(file.getvalue(), "a.pdf")
    assert blocks(document) == ["Model: {}; Mass: {}; Colour: {}.".format(*row) for row in rows]
    assert page_of(document, "X99") == 3


def test_a_filled_form():
    def fields(canvas):
        canvas.acroForm.textfield(name="t1", value="Ana Marsh", x=150, y=734, height=20)
        canvas.acroForm.textfield(name="monthly_rent", value="900 EUR", x=72, y=690, height=20)
        canvas.acroForm.textfield(name="empty", x=72, y=660, height=20)
        canvas.acroForm.checkbox(name="Pets", checked=True, x=72, y=630)
        canvas.acroForm.checkbox(name="Smoker", checked=False, x=72, y=600)

    document = read(make_pdf([(72, 740, "Tenant"), fields]), "a.pdf")
    assert blocks(document) == ["Tenant: Ana Marsh", "monthly rent: 900 EUR", "Pets: Yes"]


def test_turned_text_and_a_watermark():
    def turn(angle):
        return lambda canvas: canvas.rotate(angle)

    page = [turn(90), *column(textwrap.wrap(LEFT, 60), top=-100), turn(-45), (300, 0, "DRAFT", 60)]
    document = read(make_pdf(page), "a.pdf")
    assert blocks(document) == ["DRAFT", LEFT]
    assert headings_over(document, "1928") == ()


def test_the_mark_of_a_note_does_not_join_a_number():
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Paragraph("It opened in 1932<super>4</super> at last.")])
    assert read(file.getvalue(), "a.pdf").text.replace(" ⁴", "⁴") == "It opened in 1932⁴ at last."


def test_one_scanned_page_is_named():
    document = read(make_pdf(column(["First."]), [picture], [], column(["Last."])), "a.pdf")
    [warning] = document.warnings
    assert warning.startswith("page 2 was not read, scanned")
    assert page_of(document, "Last") == 4


def test_a_few_words_over_a_picture_are_read():
    assert read(make_pdf([picture, *column(["Rent is due."])]), "a.pdf").text == "Rent is due."


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (make_pdf([picture], [picture]), "scanned"),
        (make_pdf([picture, (280, 40, "Page 1")]), "scanned"),
        (make_pdf(column(["Secret."]), encrypt="password"), "encrypted"),
        (make_pdf(column(["Cut off."]))[:300], "damaged"),
    ],
    ids=range(4),
)
def test_unreadable(data, reason):
    with pytest.raises(UnreadableError, match=rf"^a\.pdf: {reason}"):
        read(data, "a.pdf")


def test_threads_get_the_serial_result():
    data = make_pdf(column(textwrap.wrap(LEFT, 45)))
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: read(data, "a.pdf").text, range(32))) == {LEFT}
