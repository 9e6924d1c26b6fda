import pytest

from sample_documents import blocks, headings_over, read


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>Pay <b>A</b>na\n   &amp; Bo<p>Later", ["Pay Ana & Bo", "Later"]),
        ("<div>One<div>Two</div>Three</div>", ["One", "Two", "Three"]),
        ("One<br>two<br> <br>Three", ["One two", "Three"]),
        ("<p>re&shy;fund<!-- no -->", ["refund"]),
        ("<p>In 1932.<sup><a>[4]</a></sup> 10<sup>6</sup> 4<sup>th</sup>", ["In 1932. 10⁶ 4th"]),
        ("<script>a</script><style>b</style><nav>c</nav><template>d</template>Yes", ["Yes"]),
        ('<p hidden>a<p style="DISPLAY: none">b<p aria-hidden=true>c<p>Yes', ["Yes"]),
        ('<div role=navigation>a</div><ul class="top-menu"><li><a href=/>b</a></ul>Yes', ["Yes"]),
        ('<ul class="menu"><li>Soup, 5 EUR</ul>', ["Soup, 5 EUR"]),
        ('<head><script src="a.js"/></head><p>Yes</p>', ["Yes"]),
        ("<font>" * 3000 + "Deep", ["Deep"]),
        ("<table><tr><td>A<td>B</table><h1>Next</h1>", ["A: B.", "Next"]),
        ("<table><tr><td>Out<td><table><tr><td>A<td>B</table></table>", ["Out", "A: B."]),
        ("<table><tr><td><h1>Laid out</h1><td>In cells</table>", ["Laid out", "In cells"]),
        (
            "<table><tr><th>Tenant<td>Ana<tr><th>Rent:<td>900</table>",
            ["Tenant: Ana.", "Rent: 900."],
        ),
    ],
)
def test_visible_text(source, expected):
    assert blocks(read(source, "a.html")) == expected


def test_title_and_headings():
    source = (
        "<title>X200 manual</title><h1>Care<a class=headerlink>¶</a></h1><h2>Cleaning</h2><p>Wipe."
        "<dl><dt>Cloth<dd>Soft.</dl><p>Dry.<h1>Repair</h1>Call."
    )
    document = read(source, "a.html")
    assert document.title == "X200 manual"
    assert headings_over(document, "Soft") == ("Care", "Cleaning", "Cloth")
    assert headings_over(document, "Dry") == ("Care", "Cleaning")
    assert headings_over(document, "Call") == ("Repair",)


def test_cells_carry_their_headers_across_spans():
    source = """<table><caption>Range</caption>
        <tr><th rowspan=2>Model<th colspan=2>Mass<tr><th>net<th>gross
        <tr><td rowspan=2>X200<td>2 kg<td>3 kg<tr><td><td>4 kg</table>"""
    assert blocks(read(source, "a.html")) == [
        "Range",
        "Model: X200; Mass net: 2 kg; Mass gross: 3 kg.",
        "Model: X200; Mass gross: 4 kg.",
    ]


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("koi8-r", "koi8-r", "Да"),
        ("iso-8859-1", "cp1252", "£5 – naïve"),
        ("iso-8859-1", "utf-8", "£5 – naïve"),
        ("iso-8859-9", "cp1254", "“ayın”"),
        ("utf-8", "utf-16", "£5 – naïve"),
        ("nonsense", "cp1252", "£5 – naïve"),
        ("hex", "cp1252", "£5 – naïve"),
    ],
)
def test_charset(declared, actual, text):
    assert read(f'<meta charset="{declared}"><p>{text}'.encode(actual), "a.html").text == text


def test_a_charset_in_a_comment_is_not_declared():
    assert read(b"<!-- <meta charset=koi8-r> --><p>Caf\xe9", "a.html").text == "Café"


def test_a_page_drawn_by_scripts_is_named():
    assert "scripts" in read("<div id=app></div><script>run()</script>", "a.html").warnings[0]
