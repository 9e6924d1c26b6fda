"""`slqa explain`."""

import pytest

from made_indexes import posix_only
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
        (["-o", "."], "is a folder or a device"),
        (["-o", "nowhere/page.html"], "the folder nowhere does not exist"),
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


@posix_only
def test_a_descriptor_is_refused_even_if_it_leads_to_a_file(slqa, tiny_model, tmp_path):
    """As does `-o /dev/stdout > page.html`, where a page would take the place of the link."""
    with (tmp_path / "page.html").open("w") as file:
        code, _, err = slqa(*ARGUMENTS, "--model", tiny_model, "-o", f"/dev/fd/{file.fileno()}")
    assert code == 2 and "is a folder or a device" in err
