import csv
import io
import os

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from slqa.errors import InputError
from slqa.index.index import Index
from slqa.jobs.extracting import extract_files

RENT = 'rent = "What is the rent?"\n'
SENTENCE = "The rent is 900 euros."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = (tmp_path / "leases").relative_to(tmp_path)
    folder.mkdir()
    (folder / "a.txt").write_text(f"\n\n{SENTENCE}\n")
    return folder


@pytest.fixture
def extract(folder, tmp_path, tiny_reader):
    def extract(fields=RENT, output="out.csv", min_score=0, paths=(folder,)):
        path = tmp_path / "fields.toml"
        path.write_text(fields)
        extract_files(path, paths, tmp_path / output, tiny_reader, min_score=min_score)
        return list(csv.DictReader(io.StringIO((tmp_path / output).read_text("utf-8-sig"))))

    return extract


def test_a_row_holds_what_the_index_answers(extract, folder, tiny_reader):
    with Index.open(None, tiny_reader) as index:
        index.add(folder)
        (answer,) = index.ask("What is the rent?", min_score=0)
    assert extract() == [
        {
            "file": str(folder / "a.txt"),
            "status": "answered",
            "note": "",
            "rent": answer.answer,
            "rent_score": f"{answer.score:.3f}",
            "rent_place": "line 3",
            "rent_sentence": SENTENCE,
        }
    ]


@pytest.mark.parametrize(
    ("name", "source", "sentence"),
    [
        ("b.md", "The **rent**\nis ~~800~~ [900](a.html) euros.", SENTENCE),
        ("b.md", "**=rent**&amp;`fee`", "'=rent&fee"),
        ("b.rst", "The *rent* is ``900`` `euros <a.html>`_.", SENTENCE),
        ("b.txt", "The rent is reim-\r\nbursed.", "The rent is reimbursed."),
        ("b.txt", "The rent is **900**.", "The rent is **900**."),
    ],
)
def test_cells_hold_the_text_without_its_markup(extract, folder, name, source, sentence):
    (folder / name).write_bytes(source.encode())
    (row,) = extract(paths=[folder / name])
    assert row["rent_sentence"] == sentence
    assert row["rent"] and row["rent"] in sentence


def test_the_place_is_a_page_a_line_or_an_offset(extract, folder):
    pdf = Canvas(str(folder / "b.pdf"))
    pdf.showPage()
    pdf.drawString(72, 500, SENTENCE)
    pdf.save()
    word = docx.Document()
    word.add_paragraph("rent")
    word.save(folder / "c.docx")
    assert [row["rent_place"] for row in extract()] == ["line 3", "page 2", "offset 0"]


def test_no_answer_is_not_unreadable(extract, folder, caplog):
    (folder / "b.pdf").write_text("not one")
    (folder / "c.txt").write_bytes(bytes(range(256)))
    rows = extract(min_score=1)
    assert [(row["status"], row["note"].partition(":")[0], row["rent"]) for row in rows] == [
        ("no answer", "", ""),
        ("unreadable", "damaged", ""),
        ("unreadable", "binary", ""),
    ]
    (warning,) = caplog.messages
    assert "unreadable files: 2 of 3" in warning


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_what_cannot_be_opened_has_a_row_too(extract, folder):
    (folder / "b.txt").symlink_to("gone.txt")
    assert [row["status"] for row in extract()] == ["answered", "unreadable"]


@pytest.mark.parametrize(("default", "own"), [(1, 0), (0, 1)])
def test_a_fields_own_threshold_wins(extract, default, own):
    (row,) = extract(f'{RENT}[own]\nquestion = "What rent?"\nmin_score = {own}', min_score=default)
    assert (row["status"], bool(row["rent"]), bool(row["own"])) == ("partly answered", own, default)


def test_names_headers_and_quotations_are_not_formulas(extract, tmp_path):
    (tmp_path / "=cmd.txt").write_text("=HYPERLINK(rent)")
    (row,) = extract('"@x" = "What is the rent?"', paths=["=cmd.txt"])
    assert (row["file"], row["'@x_sentence"]) == ("'=cmd.txt", "'=HYPERLINK(rent)")


def test_a_stopped_job_asks_again_only_of_what_is_new_or_changed(extract, folder, monkeypatch):
    for name in "bcd":
        (folder / f"{name}.txt").write_text(SENTENCE)
    add, read = Index.add_document, []

    def stopping(index, source, document):
        read.append(source)
        if len(read) == 4:
            raise KeyboardInterrupt
        add(index, source, document)

    monkeypatch.setattr(Index, "add_document", stopping)
    with pytest.raises(KeyboardInterrupt):
        extract()
    (folder / "b.txt").write_text("The rent is 950 euros.")
    resumed = extract()
    assert read[4:] == ["b.txt", "d.txt"]
    assert resumed == extract()


def test_the_output_may_lie_among_the_documents(extract):
    assert extract(output="leases/out.csv") == extract(output="leases/out.csv") == extract()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "leases/a.txt"}, "named like a document"),
        ({"output": "out.xlsx"}, "end it in .csv"),
        ({"output": "fields.toml"}, "one of the inputs"),
        ({"paths": ["nowhere"]}, "no such file"),
        ({"fields": 'status = "Is it signed?"'}, "two columns would be called 'status'"),
        ({"fields": RENT + 'rent_score = "How good?"'}, "'rent_score'"),
        ({"fields": f'long = "{"why " * 600}"'}, "field 'long'"),
    ],
)
def test_what_is_refused_before_any_work(extract, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        extract(**options)
    assert {path.name for path in tmp_path.rglob("*")} == {"leases", "a.txt", "fields.toml"}


def test_a_folder_with_no_documents(extract, folder):
    (folder / "a.txt").unlink()
    with pytest.raises(InputError, match="no documents"):
        extract()
