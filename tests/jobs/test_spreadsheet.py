import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.jobs.spreadsheet import safe_cell, write_sheet


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t\r +47 22", "'+47 22"),
        ("-5", "'-5"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("＝1", "'＝1"),
        ("a;=1", "a;'=1"),
        ("first \r\n  of\x1b May", "first of May"),
        ("a = b;  c - d", "a = b;  c - d"),
    ],
)
def test_cells(text, cell):
    assert safe_cell(text) == cell


@given(st.lists(st.text('=+-@ \t\r\n\0",;a'), min_size=2, max_size=5))
def test_no_cell_is_a_formula_and_a_row_is_one_line(tmp_path_factory, row):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    write_sheet(path, [row])
    (line,) = path.read_text("utf-8-sig").splitlines()
    (cells,) = csv.reader([line])
    assert len(cells) == len(row)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_excel_can_tell_that_it_is_utf8(tmp_path):
    write_sheet(tmp_path / "sheet.csv", [["é", "bad\udcff"]])
    assert (tmp_path / "sheet.csv").read_bytes() == b"\xef\xbb\xbf\xc3\xa9,bad\\udcff\r\n"
