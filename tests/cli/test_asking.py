import json
import os
import subprocess
import sys

import pytest

RENT = "When is the rent due?"
LEASE = (
    "# Lease\r\n\r\nThe flat has two rooms.\r\n\r\n"
    "The rent is due on **the first\r\nMonday** of each month.\r\n"
)


@pytest.fixture
def leases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "leases").mkdir()
    (tmp_path / "leases" / "flat.md").write_bytes(LEASE.encode())
    (tmp_path / "leases" / "garage.txt").write_text("The garage door is green.")
    return "leases"


def test_json_for_a_context(slqa):
    text = "It rained. The bridge opened in 1932."
    result = json.loads(slqa("ask", "When did the bridge open?", "--context", text, "--json").out)
    assert 0.5 < result["answers"][0].pop("score") <= 1
    place = {"start": 32, "end": 36, "sentence": text[11:], "sentence_start": 11}
    nowhere = {"source": None, "page": None, "line": None, "other_mentions": []}
    assert result == {
        "question": "When did the bridge open?",
        "answers": [{"answer": "1932", **place, **nowhere}],
    }


def test_an_answer_is_shown_in_its_sentence_with_its_place(slqa, leases):
    code, out, _ = slqa("ask", "What colour is the garage door?", leases)
    heading, sentence, place = out.splitlines()
    assert code == 0 and heading.startswith("green  (0.")
    assert sentence == "  The garage door is [green]."
    assert place == f"  {os.path.join('leases', 'garage.txt')}, line 1"  # noqa: PTH118


def test_offsets_and_lines_are_those_of_the_file(slqa, leases):
    (answer,) = json.loads(slqa("ask", RENT, leases, "--json").out)["answers"]
    assert LEASE[answer["start"] : answer["end"]] == answer["answer"]
    assert "first\r\nMonday" in answer["answer"] and answer["line"] == 5


def test_an_index_answers_as_its_folder_does(slqa, leases):
    assert slqa("index", leases, "--index", "a.slqa").out.startswith("2 added, 0 updated")
    expected = slqa("ask", RENT, leases, "--json").out
    assert slqa("ask", RENT, "--index", "a.slqa", "--json").out == expected
    assert "2 unchanged" in slqa("index", leases, "--index", "a.slqa", "--precompute").out
    assert slqa("ask", RENT, "--index", "a.slqa", "--json").out == expected
    narrowed = slqa("ask", RENT, "leases/garage.txt", "--index", "a.slqa", "--json").out
    assert json.loads(narrowed)["answers"] == []


def test_no_answer_shows_the_nearest_passages_as_such(slqa, leases):
    code, out, _ = slqa("ask", "Who painted the garage?", leases, "--min-score", "0.9")
    assert code == 0 and out.startswith("No answer found. The nearest passages are:")
    assert "The garage door is green." in out


@pytest.mark.parametrize("path", [["-"], []])
def test_standard_input(slqa, path):
    text = "Café Noir costs £5.".encode("cp1252")
    result = slqa("ask", "How much does Café Noir cost?", *path, "--json", input=text)
    (answer,) = json.loads(result.out)["answers"]
    assert (answer["answer"], answer["source"]) == ("£5", "-")


def test_the_shell_outlives_a_bad_question(slqa, leases):
    questions = f"{RENT}\n\n{'why ' * 600}\nWhat colour is the garage door?\nexit\n{RENT}\n"
    code, out, err = slqa("shell", leases, "--json", input=questions)
    assert code == 0 and "limit of 256" in err
    assert [json.loads(line)["answers"][0]["line"] for line in out.splitlines()] == [5, 1]


def test_a_documents_text_is_never_terminal_codes_or_markup(slqa, tiny_model):
    text = "[bold]x[/red] \x1b]0;title\x07 \x9b2J :smile: y"
    out = slqa("ask", "Who?", "--context", text, "--min-score", 0, "--model", tiny_model).out
    assert not set(out) & set("\x1b\x07\x9b")
    assert "boldx/red" in out.replace("[", "").replace("]", "")


def test_a_pipe_that_is_not_utf8(tiny_model):
    command = [sys.executable, "-m", "slqa", "ask", "Who?", "--context", "Łódź", "--min-score", "0"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    for option, expected in (([], "??d?"), (["--json"], json.dumps("Łódź"))):
        out = subprocess.check_output([*command, "--model", tiny_model, *option], env=environment)
        assert expected in out.decode("ascii")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["", "--context", "a"], "the question is empty"),
        ([RENT, "absent.pdf"], "absent.pdf"),
        ([RENT, "--index", "absent.slqa"], "no such index"),
        ([RENT, "--index", "leases/flat.md"], "not an slqa index"),
        ([RENT, "leases", "--context", "a"], "leave out the paths"),
        ([RENT, "leases", "--top-k", "0"], "--top-k"),
        ([RENT, "leases", "--min-score", "nan"], "min"),
        ([RENT, "--colour"], "No such option"),
        ([], "Missing argument"),
    ],
)
def test_bad_input_gets_one_line(slqa, leases, tiny_model, arguments, message):
    code, out, err = slqa("ask", *arguments, "--model", tiny_model)
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


def test_markup_is_not_shown(slqa, tmp_path, tiny_model):
    (tmp_path / "a.md").write_text("Ask [Ada](https://example.org/ada) and **Bo** Lund.")
    out = slqa("ask", "Who?", tmp_path, "--min-score", 0, "--model", tiny_model).out
    assert "Ask Ada and Bo Lund" in out.replace("[", "").replace("]", "")


def test_the_shell_takes_a_question_that_is_not_utf8(slqa, leases, tiny_model):
    code, out, _ = slqa("shell", leases, "--json", "--model", tiny_model, input=b"caf\xe9?\n")
    assert code == 0 and json.loads(out)["question"] == "caf\ufffd?"
