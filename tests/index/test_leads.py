import pytest

from slqa.index.leads import lead_of

TEXT = "It weighs 40 grams."


@pytest.mark.parametrize(
    ("name", "title", "headings", "text", "lead"),
    [
        ("kit/X200_guide", "Manual", ["Size"], TEXT, "X200 guide: Manual: Size\n\n"),
        ("X200_manual", "X200 owner's manual", [], TEXT, "X200 owner's manual\n\n"),
        ("007", "Manual", ["Size"], f"Size\n\n{TEXT}", "Manual\n\n"),
        ("manual", "Manual", [], f"Manual\r\n\r\n{TEXT}", ""),
        ("p000123", "", [], TEXT, ""),
        ("-", "", ["a", "b", "c"], TEXT, "b: c\n\n"),
        ("grams", "", [], TEXT, "grams\n\n"),
        ("", "Two\n\nlines " + "x" * 500, [], TEXT, "Two lines " + "x" * 89 + "\n\n"),
    ],
)
def test_a_lead_says_what_the_passage_does_not(name, title, headings, text, lead):
    assert lead_of(name, title, headings, text) == lead
