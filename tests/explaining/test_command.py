"""`slqa explain`."""

import pytest

from slqa import explain
from tiny_matchers import write_matcher

ARGUMENTS = "explain", "Who is Zoë?", "--context", "Zoë is a pilot."


def test_it_writes_the_page_of_any_model(slqa, tiny_model, tiny_language_model, tmp_path):
    matcher, page = write_matcher(tmp_path / "m", tiny_language_model), tmp_path / "page.html"
    for model in (tiny_model, matcher, [tiny_model, tiny_model]):
        folders = model if isinstance(model, list) else [model]
        outcome = slqa(*ARGUMENTS, "-o", page, *(f"--model={folder}" for folder in folders))
        assert (outcome.code, outcome.out) == (0, "")
        assert page.read_text("utf-8") == explain(*ARGUMENTS[1::2], model).html()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["-o", "."], "not a plain file"),
        (["-o", "nowhere/page.html"], "no folder nowhere"),
        (["-o", "page.html", "--model", "absent"], "neither a folder nor a shipped model"),
        ([], "Missing option"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(arguments, problem, slqa, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.html").write_text("old")
    code, _, err = slqa(*ARGUMENTS, *arguments)
    assert code == 2 and problem in err and err.count("\n") == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
