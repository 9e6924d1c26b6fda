import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.files import read_examples
from slqa.datasets.mentions import find_mentions
from slqa.datasets.paragraphs import (
    LONGEST_PARAGRAPH,
    MOST_PARAGRAPHS,
    select_paragraphs,
    split_paragraphs,
)
from slqa.errors import InputError
from slqa.metrics.triviaqa import exact_match
from trivia_files import record, write_triviaqa

EVIDENCE = {"wikipedia/Bo.txt": "Early life\nBo left York.", "web/3/3_1.txt": "Café in YORK, UK"}
BO = record("q1", "Where?", ["york", "york uk"], ["Bo.txt"], ["3/3_1.txt"])


def test_a_wikipedia_question_meets_all_its_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(write_triviaqa(tmp_path, [BO], EVIDENCE).parent)
    (example,) = read_examples("list.json")
    assert (example.id, example.answers) == ("q1", ("york", "york uk"))
    assert example.context == "Early life\n\nBo left York.\n\nCafé in YORK, UK"
    assert [example.context[a:b] for a, b in example.spans] == ["York", "YORK", "YORK, UK"]


def test_a_web_question_meets_each_page_alone(tmp_path):
    unlabelled = record("q2", "Who?", None, web=["3/3_1.txt", "3/3_1.txt"])
    examples = read_examples(write_triviaqa(tmp_path, [BO, unlabelled], EVIDENCE, Domain="Web"))
    assert [(e.id, e.document, e.context[:4], e.answers is None) for e in examples] == [
        ("q1--Bo.txt", "q1", "Earl", False),
        ("q1--3/3_1.txt", "q1", "Café", False),
        ("q2--3/3_1.txt", "q2", "Café", True),
    ]


@pytest.mark.parametrize(("domain", "key"), [("Wikipedia", "q2"), ("Web", "q2--3/3_1.txt")])
def test_a_verified_list_keeps_what_was_verified(tmp_path, domain, key):
    page = {"Filename": "3/3_1.txt", "DocPartOfVerifiedEval": True}
    answer = {"NormalizedAliases": ["york"], "HumanAnswers": ["The UK"]}
    kept = record("q2", "Where?", None, ["Bo.txt"], [page], Answer=answer)
    records = [BO, kept | {"QuestionPartOfVerifiedEval": True}]
    path = write_triviaqa(tmp_path, records, EVIDENCE, Domain=domain, VerifiedEval=True)
    assert [(e.id, e.answers) for e in read_examples(path)] == [(key, ("york", "The UK"))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_evidence_as_windows_saves_it(tmp_path, encoding):
    clean = read_examples(write_triviaqa(tmp_path, [BO], EVIDENCE))
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in EVIDENCE.items()}
    assert read_examples(write_triviaqa(tmp_path, [BO], saved)) == clean


@pytest.mark.parametrize("name", ["../../own.txt", "{home}/own.txt", "../web/3/3_1.txt", "link"])
def test_nothing_outside_the_evidence_folder_is_read(tmp_path, name):
    (tmp_path / "own.txt").write_text("York")
    outside = record("q2", "Where?", ["york"], [name.format(home=tmp_path)])
    path = write_triviaqa(tmp_path, [BO, outside], EVIDENCE)
    if name == "link":
        (tmp_path / "evidence/wikipedia/link").symlink_to(tmp_path / "own.txt")
    with pytest.raises(InputError, match="lies outside"):
        read_examples(path)


def test_missing_evidence_is_counted(tmp_path, caplog):
    lost = record("q2", "Who?", ["bo"], ["Al.txt", "a\0b", "x" * 300])
    with pytest.raises(InputError, match="none of its evidence files"):
        read_examples(write_triviaqa(tmp_path, [BO], {}))
    assert read_examples(write_triviaqa(tmp_path, [BO, lost], EVIDENCE))[1].context == ""
    assert "3 of 5 (such as 'Al.txt')" in caplog.text


@pytest.mark.parametrize(
    ("second", "header", "message"),
    [
        (BO, {"Domain": None}, 'no "Domain"'),
        (BO, {"VerifiedEval": True}, "lists no question"),
        ("q2", {}, 'record 2: it has no "QuestionId"'),
        (BO | {"Answer": "York"}, {}, 'record 2: "Answer" holds a single value'),
        (BO | {"Answer": {"NormalizedAliases": "york"}}, {}, "should be a list"),
    ],
)
def test_a_broken_list_is_named(tmp_path, second, header, message):
    with pytest.raises(InputError, match=rf"list\.json: .*{message}"):
        read_examples(write_triviaqa(tmp_path, [BO, second], EVIDENCE, **header))


def test_a_row_that_only_has_a_key_named_data_is_not_triviaqa(tmp_path):
    row = {"Data": [{"QuestionId": 1}], "context": "Al", "question": "Who?"}
    (tmp_path / "row.json").write_text(json.dumps(row))
    assert read_examples(tmp_path / "row.json")[0].context == "Al"


def test_each_question_of_the_sample_keeps_a_mention(data):
    examples = read_examples(data / "triviaqa/qa/wikipedia-train.json")
    examples += read_examples(data / "triviaqa/qa/wikipedia-dev.json")
    assert [bool(example.spans) for example in examples] == [True] * 6
    assert max(len(e.context) for e in examples) < MOST_PARAGRAPHS * (LONGEST_PARAGRAPH + 2)


def test_a_rare_word_of_the_question_outweighs_the_subject():
    lines = [f"Bo {n} " + "Bo sang. " * 70 for n in range(30)] + ["Rain fell. " * 70 + "Two mills."]
    chosen = select_paragraphs("Which mill did Bo own?", ["\n".join(lines)])
    assert [text.split()[1] for text in chosen] == [*"012345678", "fell."]


@given(st.lists(st.tuples(st.sampled_from(["a", "Bo. ", "it ", "\r\n"]), st.integers(1, 1200))))
def test_paragraphs_are_bounded_and_lose_nothing(runs):
    document = "".join(text * count for text, count in runs)
    paragraphs = split_paragraphs(document)
    assert all(0 < len(text) <= LONGEST_PARAGRAPH and text == text.strip() for text in paragraphs)
    assert re.sub(r"\s", "", "".join(paragraphs)) == re.sub(r"\s", "", document)


@given(st.lists(st.sampled_from(["New ", "york", "York-", "the ", "😀 ", "’s ", "_", "\n"])))
def test_mentions_are_the_runs_of_words_that_the_metric_accepts(parts):
    text, aliases = "".join(parts), ["york", "new york", "the"]
    words = [word for word in re.finditer(r"[^\W_]+", text) if word[0] != "the"]
    runs = [(a.start(), b.end()) for n, a in enumerate(words) for b in words[n:]]
    expected = [(a, b) for a, b in runs if exact_match(text[a:b].replace("😀", ""), aliases)]
    assert list(find_mentions(text, aliases)) == expected
