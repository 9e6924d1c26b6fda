import io

import docx
import pytest

from sample_documents import blocks, headings_over, make_docx, make_zip, read
from slqa.documents.errors import UnreadableError


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*parts):
    return f"<w:p>{''.join(part if part[0] == '<' else run(part) for part in parts)}</w:p>"


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return read(file.getvalue(), "a.docx")


BOX = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
DELETED = "<w:del><w:r><w:delText>800</w:delText></w:r></w:del>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (paragraph("Rent ", DELETED, f"<w:ins>{run('900')}</w:ins>"), ["Rent 900"]),
        (paragraph(f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('b')}</w:moveTo>"), ["b"]),
        (paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", "Jo") + paragraph("in"), ["Join"]),
        (paragraph("See ", f"<w:hyperlink>{run('this')}</w:hyperlink>"), ["See this"]),
        (control(paragraph("By ", control(run("Ana")))), ["By Ana"]),
        (paragraph("By", control(run("Click here"), "<w:showingPlcHdr/>")), ["By"]),
        (paragraph(run("a", "<w:vanish/>"), run("b", '<w:vanish w:val="0"/>')), ["b"]),
        (paragraph("<w:r><w:instrText>DATE</w:instrText></w:r>", "1 May"), ["1 May"]),
        (
            paragraph("re", "<w:r><w:softHyphen/></w:r>", "fund", "<w:r><w:tab/></w:r>", "x"),
            ["refund x"],
        ),
        (paragraph("10", run("6", '<w:vertAlign w:val="superscript"/>')), ["10⁶"]),
        (
            paragraph(
                "A ",
                f"<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>",
                "box.",
            ),
            ["A box.", "Boxed."],
        ),
    ],
)
def test_text_as_word_shows_it(body, expected):
    assert blocks(read(make_docx(body), "a.docx")) == expected


def test_notes_follow_their_paragraph():
    marks = '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>'
    data = make_docx(
        paragraph("Rent", marks, " is due.") + paragraph("Next."),
        footnotes=f'<w:footnote w:id="2">{paragraph("In euros.")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph("By law.")}</w:endnote>',
    )
    assert blocks(read(data, "a.docx")) == ["Rent is due.", "In euros.", "By law.", "Next."]


def test_headings_and_margins():
    source = docx.Document()
    source.sections[0].header.paragraphs[0].text = "Contract 4417"
    source.sections[0].footer.paragraphs[0].text = "Page 1 of 2"
    source.add_heading("Lease", 0)
    source.add_heading("Rent", 1)
    source.add_paragraph().add_run("Late payment").bold = True
    source.add_paragraph("It is fined.")
    document = saved(source)
    assert document.title == "Lease"
    assert headings_over(document, "fined") == ("Lease", "Rent", "Late payment")
    assert blocks(document)[-2:] == ["It is fined.", "Contract 4417"]


def test_a_number_in_a_margin_is_read_unless_it_counts_pages():
    kept = ["2024-03-01", "01/03/2024", "555-0100", "4417"]
    footer = "".join(map(paragraph, ["7", "– 7 –", "7 / 12", "Page  of ", *kept]))
    assert blocks(read(make_docx("", footer=footer), "a.docx")) == kept


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [["Model", "Mass", "Hue"], ["X200", "2 kg", "red"]],
            ["Model: X200; Mass: 2 kg; Hue: red."],
        ),
        ([["Tenant", "Ana"], ["Rent", "900"]], ["Tenant: Ana.", "Rent: 900."]),
        ([["X200", "2", "12"], ["X300", "3", "24"]], ["X200; 2; 12.", "X300; 3; 24."]),
        ([["Model", "Mass", "Hue"], ["X200", "", "red"]], ["Model: X200; Hue: red.", "Mass"]),
    ],
)
def test_tables(rows, expected):
    source = docx.Document()
    table = source.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    assert blocks(saved(source)) == expected


def test_a_merged_cell_belongs_to_each_of_its_rows():
    source = docx.Document()
    table = source.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Tenant"
    table.cell(0, 1).text, table.cell(1, 1).text = "Ana", "Bo"
    assert blocks(saved(source)) == ["Tenant: Ana.", "Tenant: Bo."]


def test_what_is_not_read_is_named():
    document = read(make_docx(paragraph("Text") + "<w:altChunk/>"), "a.docx")
    assert document.warnings == ("embedded documents were not read (1)",)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (make_docx(paragraph("Text"))[:-40], "damaged"),
        (make_docx("<w:p>"), "damaged"),
        (make_docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "damaged"),
        (make_docx("<w:p/>", image=""), "scanned"),
        (make_zip({"xl/workbook.xml": "<a/>"}), "unsupported type"),
        (make_docx("").replace(b"\0\0\x08\0", b"\0\0\x0c\0"), "damaged"),  # said to be bzip2
    ],
    ids=range(6),
)
def test_unreadable(data, reason):
    with pytest.raises(UnreadableError, match=rf"^a\.docx: {reason}"):
        read(data, "a.docx")


def test_the_limit_is_on_what_it_unzips_to(monkeypatch):
    monkeypatch.setattr("slqa.documents.docx.LARGEST_TEXT", 1_000_000)
    with pytest.raises(UnreadableError, match="oversized"):
        read(make_docx(" " * 1_000_001), "a.docx")
