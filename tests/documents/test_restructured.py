import pytest

from sample_documents import blocks, headings_over, read


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Pay **Ana** *now* with ``a_*b*_``.", ["Pay Ana now with a_*b*_."]),
        ("See `the lease <https://example.org>`_ or Rent_.", ["See the lease or Rent."]),
        ("Call :py:func:`~run` as :ref:`told <x>` [1]_.", ["Call run as told."]),
        ("|name| is snake_case", ["name is snake_case"]),
        ("Run this::\n\n    a *b* c\n\nDone.", ["Run this:", "a *b* c", "Done."]),
        (".. note:: Pay\n   early.\n\n   Or not.", ["Pay early.", "Or not."]),
        (".. code-block:: sh\n   :linenos:\n\n   ls *a*", ["ls *a*"]),
        (".. a comment\n   goes on\n\n.. _target: x\n\n.. image:: a.png\n\nText", ["Text"]),
        (".. include:: other.rst", []),
        (".. Image:: a.png\n\n.. CODE:: sh\n\n   ls *a*", ["ls *a*"]),
        ("..\tcomment\n\n-\tone\n-\ttwo", ["one", "two"]),
        (".. [1] A footnote.", ["A footnote."]),
        (":Author: Ana\n:Date: 2020", ["Author: Ana", "Date: 2020"]),
        ("* one\n  more\n* two\n\n#. three", ["one more", "two", "three"]),
    ],
)
def test_markup_is_hidden_in_place(source, expected):
    document = read(source, "a.rst")
    assert blocks(document) == expected
    assert document.text == source


def test_headings_rank_by_first_use():
    source = "=====\nLease\n=====\n\nRent\n====\n\nLate\n~~~~\nFined.\n\nPets\n====\nNone.\n"
    document = read(source.replace("\n", "\r\n"), "a.rst")
    assert headings_over(document, "Fined") == ("Lease", "Rent", "Late")
    assert headings_over(document, "None") == ("Lease", "Pets")


@pytest.mark.parametrize(
    "table",
    [
        "=====  ====\nModel  Mass\n=====  ====\nX200   2 kg\n=====  ====",
        "+-------+------+\n| Model | Mass |\n+=======+======+\n| X200  | 2 kg |\n+-------+------+",
    ],
)
def test_tables(table):
    document = read(table, "a.rst")
    assert [text.rstrip(".") for text in blocks(document)] == ["Model: Mass", "X200: 2 kg"]
    assert headings_over(document, "X200")[0].startswith("Model")
