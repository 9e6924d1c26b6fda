import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.labels import locate
from slqa.datasets.row import Label


@pytest.mark.parametrize(
    ("context", "text", "start", "span"),
    [
        ("a\r\nb\r\nOslo", "Oslo", 4, (6, 10)),
        ("😀😀 Ana won.", "Ana", 5, (3, 6)),
        (" Oslo", "Oslo", 0, (1, 5)),
        ("Oslo", " Oslo", 0, (0, 4)),
        ("Bo, Bo and Bo", "Bo", 5, (4, 6)),
        ("Bo, Bo and Bo", "Bo", 999, (11, 13)),
        ("In 2010, 10 came.", "10", None, (9, 11)),
        ("The Normans came.", "Norman", 5, (4, 10)),
        ("New\r\nYork", "new york", None, (0, 9)),
        ("Cafe\u0301 Ana’s", "Café Ana's", 0, (0, 11)),
        ("東京は首都です", "首都", None, (3, 5)),
        ("I know.", "no", None, None),
        ("Oslo", "Bergen", 0, None),
        ("", "Oslo", 0, None),
    ],
)
def test_a_label_is_moved_onto_its_text(context, text, start, span):
    assert locate(context, Label(text, start)) == span


@pytest.mark.parametrize(
    ("filler", "length"),
    [
        ("😀", lambda text: len(text.encode("utf-16-le")) // 2),
        ("é", lambda text: len(text.encode())),
        ("\r\n", lambda text: len(text.replace("\r\n", "\n"))),
        ("\n", lambda text: len(text.replace("\n", "\r\n"))),
    ],
)
def test_the_mention_that_the_tool_meant_wins_over_a_nearer_one(filler, length):
    before = filler * 10 + " Bo and "
    context = before + "Bo, then Bo"
    assert locate(context, Label("Bo", length(before))) == (len(before), len(before) + 2)


@given(st.text("ab 😀\r\n"), st.text("ab 😀\r\n"), st.none() | st.integers(0, 60))
def test_a_text_that_is_there_is_found_wherever_the_offset_points(before, after, start):
    context = f"{before} Oslo {after}"
    assert locate(context, Label("Oslo", start)) == (len(before) + 1, len(before) + 5)
