import pytest

from sample_documents import blocks, headings_over, read


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Pay **Ana** _now_, ***or*** `else`.", "Pay Ana now, or else."),
        ("**bold with *italic* inside**", "bold with italic inside"),
        ("**bold *italic*** and __init_a__", "bold italic and init_a"),
        ("un*believ*able", "unbelievable"),
        ("2*3*4 is snake_case_name, 5 * 6", "2*3*4 is snake_case_name, 5 * 6"),
        ('See [the *lease*](a_(b).pdf "Title").', "See the lease."),
        ("See [one][a] and [a], not [b].\n\n[a]: https://example.org", "See one and a, not [b]."),
        ("As in [1][2], take a[i][j].", "As in [1][2], take a[i][j]."),
        ("[*Fee*][], [it][My  _x_] [1][2]\n\n[*fee*]: a\n[my _x_]: b", "Fee, it [1][2]"),
        ("[![Build][svg]][ci] Ready\n\n[svg]: a\n[ci]: b", "Ready"),
        ("[![Build](b.svg)](ci) Ready ![logo](l.png)", "Ready"),
        ("Call `__init__(*a, *b)` first", "Call __init__(*a, *b) first"),
        (r"It costs \$5 \*each\*", "It costs $5 *each*"),
        ("R&amp;D at caf&eacute;s", "R&D at cafés"),
        ("Mail <ana@example.org>", "Mail ana@example.org"),
        ("<b>Rent</b><br>is <!-- not --> List<int>", "Rent is List<int>"),
        ("> Quoted over\n> two lines", "Quoted over two lines"),
        ("- [x] Paid", "Paid"),
        ("Rent is ~~800~~ 900", "Rent is 900"),
        ("[[Lease|The lease]] and [[Rent]]", "The lease and Rent"),
        ("```sh\n# not a *heading*\n```", "# not a *heading*"),
        ("```\nnever closed", "never closed"),
        ("One\\\ntwo", "One two"),
    ],
)
def test_markup_is_hidden_in_place(source, expected):
    document = read(source, "a.md")
    assert blocks(document) == [expected]
    assert document.text == source


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_headings_nest(end):
    source = "Lease\n=====\n## *Rent* ##\nMonthly.\n### Late\nFined.\n\nPets\n---\nNone.\n"
    document = read(source.replace("\n", end), "a.md")
    assert document.title == "Lease"
    assert headings_over(document, "Fined") == ("Lease", "Rent", "Late")
    assert headings_over(document, "None") == ("Lease", "Pets")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("opening", ["---\ntitle", "---\nTitle", "\n---\ntitle"])
def test_front_matter_gives_the_title(opening, end):
    source = f'{opening}: "The X200"\nauthor: Ana\n---\n\nIt is red.\n'
    document = read(source.replace("\n", end), "a.md")
    assert "\u2029author" in document.readable
    assert document.title == "The X200"
    assert blocks(document)[-1] == "It is red."


def test_table_rows_know_their_columns():
    source = "| Model | Mass | Volts |\n|---|--:|---|\n| X200 | **2** kg | 12 |\n|3|4|5|\n\nEnd."
    document = read(source, "a.md")
    assert blocks(document) == ["Model: Mass; Volts.", "X200: 2 kg; 12.", "3;4;5.", "End."]
    assert headings_over(document, "X200") == ("Model: Mass; Volts.",)
    assert headings_over(document, "End") == ()
    assert document.title is None


def test_lists_notes_and_labels():
    source = "1. One[^a]\n   - Two\n\n[^a]: Ibid.\n\n**Tenant:** Ana\n**Rent:** 900"
    document = read(source, "a.md")
    assert blocks(document) == ["One", "Two", "Ibid.", "Tenant: Ana Rent: 900"]
    assert "Ana\u2029" in document.readable


def test_a_comment_may_hold_blank_lines():
    assert blocks(read("<!-- old\n\nrent 800 -->\n\nRent 900", "a.md")) == ["Rent 900"]
