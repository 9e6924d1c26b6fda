"""What a browser is given: the right numbers, users' text as text, and nothing from outside."""

import base64
import hashlib
import io

import numpy as np
import pytest
from matplotlib.image import imread
from selectolax.lexbor import LexborHTMLParser

from slqa import explain
from slqa.explaining.excerpt import Excerpt
from slqa.explaining.heat_map import heat_map
from slqa.explaining.page import CONTENT_SECURITY_POLICY, SHADES
from tiny_matchers import write_matcher
from tiny_models import write_reader

MARKUP = """</title><script>go()</script><img src=x onerror="go()"> <!-- &amp; '"""
#: Markup comes apart into words, but for these, which each stay whole.
WORDS = "http://a.b/?x&lt;y='z'&amp;a ＜b＞ \ud800\x00\u202e"


def pixels(image):
    """(rows, columns, RGBA), by a decoder that is not ours."""
    return imread(io.BytesIO(base64.b64decode(image.attributes["src"].split(",")[1])))


@pytest.fixture(scope="module")
def seen(tiny_reader):
    return explain("Who designed it?", "It was designed by John Bradfield.", tiny_reader)


def test_the_heat_maps_show_the_arrays(seen):
    maps = LexborHTMLParser(seen.html()).css(".map")
    arrays = seen.context_to_question.T, seen.question_to_context, seen.self_attention
    rows = seen.question_words, seen.question_words, seen.context_words
    for shown, values, words in zip(maps, arrays, rows, strict=True):
        assert float(shown.attributes["data-top"]) == pytest.approx(values.max(), rel=1e-4)
        opacity = pixels(shown.css_first("img"))[..., 3]
        np.testing.assert_allclose(opacity, values / values.max(), atol=0.011)
        assert [label.text() for label in shown.css(".rows span")] == words
        assert [label.text() for label in shown.css(".columns span")] == seen.context_words


def test_a_negative_cell_has_another_colour():
    rows, columns = Excerpt(["a"], [False]), Excerpt(list("bcd"), [True] * 3)
    shown = heat_map("", rows, columns, np.array([[-1, 0, 0.25]], np.float32), "↔")
    ((negative, zero, positive),) = pixels(LexborHTMLParser(shown).css_first("img"))
    assert [negative[3], zero[3], positive[3]] == pytest.approx([1, 0, 0.25], abs=0.011)
    assert negative[0] > negative[2] and positive[0] < positive[2]


def test_the_words_show_the_arrays(seen):
    page = LexborHTMLParser(seen.html())
    figures = {f.css_first("figcaption span").text(): f for f in page.css("figure")}
    for title, values in {
        "Passage": seen.context_gates,
        "The gate that follows": seen.self_gates,
        "Start": seen.start,
        "End": seen.end,
    }.items():
        words = figures[title].css(".shaded span")
        assert [word.text() for word in words] == seen.context_words
        assert [float(w.attributes["title"]) for w in words] == pytest.approx(values, abs=0.0051)
        assert words[values.argmax()].attributes["class"] == f"s{SHADES}"
    for title, values in {"Question": seen.question_gates, "Weights γ": seen.pooling}.items():
        printed = [float(value.text()) for value in figures[title].css("small")]
        assert printed == pytest.approx(values, abs=0.0051)


def test_the_answer_is_marked_in_its_passage(tiny_language_model, tmp_path):
    folder = write_reader(tmp_path / "m", tiny_language_model, min_score=0)
    context = "It was designed by John Bradfield, in 1932."
    seen = explain("Who designed it?", context, folder)
    page = LexborHTMLParser(seen.html())
    assert {mark.text() for mark in page.css("mark")} == {seen.answer.answer}
    assert page.css_first(".text").text() == context
    printed = page.css_first(".verdict").text().rpartition("score ")[2]
    assert float(printed) == pytest.approx(seen.answer.score, abs=0.0051)


@pytest.mark.parametrize("kind", ["reader", "bimpm", "oarnn"])
def test_a_users_text_stays_text(kind, tiny_reader, tiny_language_model, tmp_path):
    model, labels = tiny_reader, (MARKUP[:60], "<script>") if kind == "bimpm" else None
    if kind != "reader":
        model = write_matcher(tmp_path / "m", tiny_language_model, labels, model=kind)
    text = f"{MARKUP} {WORDS}"
    source = explain(text, text, model).html()
    page = LexborHTMLParser(source.encode())

    assert len(page.css("script")) == len(page.css("style")) == 1
    assert MARKUP in page.css_first("h1").text() and MARKUP in page.css_first(".text").text()
    for label in page.css(".columns, .shaded"):
        assert "x&lt;y='z'&amp;a" in label.text()
    assert "\u202e" not in source and "\x00" not in source
    for element in page.css("*"):
        attributes = element.attributes
        assert not any(name.startswith("on") or name in ("style", "href") for name in attributes)
        assert attributes.get("src", "data:image/png").startswith("data:image/png")


def test_the_policy_allows_just_the_pages_own_script_and_style(seen):
    page = LexborHTMLParser(seen.html())
    assert page.css_first("meta[http-equiv]").attributes["content"] == CONTENT_SECURITY_POLICY
    policy = dict(rule.split(" ", 1) for rule in CONTENT_SECURITY_POLICY.split("; "))
    assert policy["default-src"] == "'none'"
    for tag in ("script", "style"):
        digest = hashlib.sha256(page.css_first(tag).text().encode()).digest()
        assert policy[f"{tag}-src"] == f"'sha256-{base64.b64encode(digest).decode()}'"


def test_a_notebook_gets_the_page_in_a_sandbox(seen):
    (frame,) = LexborHTMLParser(seen._repr_html_()).css("body *")
    assert (frame.tag, frame.attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert frame.attributes["srcdoc"] == seen.html()


def test_a_full_window_makes_a_modest_page(tiny_reader):
    words = np.random.default_rng(0).choice(list("abcdefghij"), 384)
    seen = explain("Which of all these is the one?", " ".join(words), tiny_reader)
    assert len(seen.context_words) == 384
    assert len(seen.html()) < 400_000 and len(LexborHTMLParser(seen.html()).css("*")) < 5000


def test_an_endless_word_is_cut_short(tiny_reader):
    assert len(explain("Why?", "x" * 200_000, tiny_reader).html()) < 40_000
