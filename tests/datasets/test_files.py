import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.example import Example
from slqa.datasets.files import iter_examples, read_examples
from slqa.errors import InputError

CONTEXT = 'The café prize – £5, "in cash" – went to Ana.\nBo came second.'
ANA = CONTEXT.index("Ana")
WON, LOST = "Who won?", "Who came last?"


@pytest.fixture
def read(tmp_path):
    def read(content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False)
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(path)

    return read


def table(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def task(number, question, *annotations):
    return {
        "id": number,
        "data": {"text": CONTEXT, "question": question},
        "annotations": annotations,
    }


def marked(text="Ana", start=ANA, end=ANA + 3, **flags):
    return {"result": [{"value": {"start": start, "end": end, "text": text}}], **flags}


QAS = [
    {"id": 1, "question": WON, "answers": [{"text": "Ana", "answer_start": ANA}]},
    {
        "id": 2,
        "question": LOST,
        "answers": [],
        "is_impossible": True,
        "plausible_answers": [{"text": "Bo"}],
    },
]
HUB = [
    {
        "id": "1",
        "context": CONTEXT,
        "question": WON,
        "answers": {"text": ["Ana"], "answer_start": [ANA]},
    },
    {"id": "2", "context": CONTEXT, "question": LOST, "answers": {"text": [], "answer_start": []}},
]
HEADER = ["id", "context", "question", "answer"]
CELLS = [[1, CONTEXT, WON, "Ana"], [2, CONTEXT, LOST, ""]]


def with_cells(header, won, lost):
    return table([[*HEADER[:3], *header], [1, CONTEXT, WON, *won], [2, CONTEXT, LOST, *lost]])


FORMS = {
    "squad": json.dumps(
        {"data": [{"paragraphs": [{"qas": QAS, "context": CONTEXT}]}], "version": 2}
    ),
    "paragraphs": json.dumps([{"context": CONTEXT, "qas": QAS}], indent=2),
    "hub lines": lines(HUB),
    "hub array": json.dumps(HUB),
    "hub wrapped": json.dumps({"version": "1", "data": HUB}),
    "joined files": lines(HUB[:1]) + "\r\n\ufeff" + json.dumps(HUB[1], indent=1),
    "plain lines": lines(dict(zip(HEADER, row, strict=True)) for row in CELLS),
    "label studio": json.dumps([task(1, WON, marked()), task(2, LOST, {"result": []})]),
    "label studio without text": json.dumps([task(1, WON, marked(None)), task(2, LOST, {})]),
    "csv": table([HEADER, *CELLS]),
    "tsv": table([HEADER, *CELLS], delimiter="\t"),
    "semicolons": "sep=;\r\n" + table([HEADER, *CELLS], delimiter=";"),
    "bars": table([HEADER, *CELLS], delimiter="|", quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "synonyms": table([[" QID", "Passage ", "QUERY", "Answer Text"], *CELLS]),
    "decorated": table(
        [["[Draft] quiz"], [], HEADER, CELLS[0], [""] * 4, HEADER, CELLS[1][:3], ["Total"]]
    ),
    "trailing commas": table([HEADER, *([*row, "", " "] for row in CELLS)]),
    "twin columns that are not read": with_cells(["answer", "", ""], ["Ana", 1, 2], [""]),
    "fenced": "```csv\n" + table([HEADER, [" :--- "] * 4, *CELLS]) + "```\n",
    "flags from pandas": with_cells(["answer", "is_impossible"], ["Ana", "0.0"], ["Bo", "1.0"]),
    "text is the answer": with_cells(["text", "answer_start"], ["Ana", f"{ANA}.0"], ["", -1]),
    "offsets only": with_cells(["answer", "start", "end"], ["", ANA, ANA + 3], ["", "", ""]),
    "python cells": with_cells(["answers"], [HUB[0]["answers"]], [HUB[1]["answers"]]),
    "json cells": with_cells(["answer"], [json.dumps([marked()["result"][0]["value"]])], ["[]"]),
    "numpy cells": with_cells(
        ["answers"],
        [f"{{'text': array(['Ana'], dtype=object), 'answer_start': array([{ANA}])}}"],
        ["{'text': array([], dtype=object), 'answer_start': array([], dtype=int32)}"],
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_questions(read, form, pack, encoding):
    examples = read(pack(FORMS[form].encode(encoding, "ignore")))
    assert [(e.id, e.question, e.context, e.answers, e.spans) for e in examples] == [
        ("1", WON, CONTEXT, ("Ana",), ((ANA, ANA + 3),)),
        ("2", LOST, CONTEXT, (), ()),
    ]


def test_squad_is_kept_as_it_is(read):
    row = {"id": "q", "question": " Who? ", "answers": [{"text": "Bo ", "answer_start": 4}] * 2}
    article = {"title": "A_b ", "paragraphs": [{"context": " Bo Bo \n", "qas": [row]}]}
    assert read({"data": [article]}) == [
        Example(
            id="q",
            question=" Who? ",
            context=" Bo Bo \n",
            answers=("Bo ",) * 2,
            spans=((4, 7),) * 2,
            document="A_b ",
        )
    ]


def test_rows_without_a_title_are_grouped_by_document_id_article_or_context(read):
    paragraph = {"context": CONTEXT, "qas": QAS[:1]}
    articles = [{"paragraphs": [paragraph | {"document_id": 630}]}, {"paragraphs": [paragraph] * 2}]
    assert [e.document for e in read({"data": articles})] == ["630", "article 2", "article 2"]
    first, second, third = read("context,question\nx,a\ny,b\nx,c")
    assert first.document == third.document != second.document


def test_no_label_is_not_no_answer(read):
    row = {"context": CONTEXT, "question": WON}
    rows = [
        row,
        row | {"answer": None},
        row | {"answers": [], "is_impossible": False},
        task(1, WON),
        task(2, WON, marked(was_cancelled=True)),
        task(3, WON) | {"predictions": [marked()]},
    ]
    assert [example.answers for example in read(rows)] == [None] * 6


def test_label_studio_keeps_each_annotation_that_was_not_cancelled(read):
    wrapped = marked("Ana.\\nBo", ANA, ANA + 7)
    (example,) = read([task(1, WON, marked("Bo", was_cancelled=True), marked(), wrapped)])
    assert example.answers == ("Ana", "Ana.\nBo")
    assert example.spans == ((ANA, ANA + 3), (ANA, ANA + 7))


def test_answers_that_look_like_other_things_stay_text(read):
    rows = '{"context": "It is 1.50 [1].", "question": "?", "answer": %s}'
    assert [e.answers for e in read(rows % "1.50" + rows % '"[1]"')] == [("1.50",), ("[1]",)]


def test_one_warning_counts_repaired_and_refused_labels(read, caplog):
    labels = [("Ana", 0), ("Bo", 999), ("Cy", 3), ("Ana", ANA), ("Ana", "")]
    examples = read(table([[*HEADER[1:], "start"], *([CONTEXT, WON, *label] for label in labels)]))
    assert [len(example.spans) for example in examples] == [1, 1, 0, 1, 1]
    assert examples[2].answers == ("Cy",)
    (warning,) = caplog.messages
    assert "2 repaired, 1 refused" in warning
    assert "'row-3'" in warning


@pytest.mark.parametrize("offset", [1234, 1000])
@pytest.mark.parametrize("form", ["1{}", "1{}.0", "1,{}", "1.{}", "1\u202f{}", "1'{}"])
def test_an_offset_as_a_spreadsheet_shows_it(read, caplog, form, offset):
    row = ["Bo".ljust(offset) + "Bo", WON, "Bo", form.format(str(offset)[1:])]
    (example,) = read(table([[*HEADER[1:], "start"], row]))
    assert (example.spans, caplog.messages) == (((offset, offset + 2),), [])


def test_every_question_gets_an_id_of_its_own(read, caplog):
    ids = ["a", "", "a", "row-2", "a#row-3"]
    examples = read(table([HEADER[:3], *([key, CONTEXT, WON] for key in ids)]))
    assert [e.id for e in examples] == ["a", "row-2", "a#row-3", "row-2#row-4", "a#row-3#row-5"]
    (warning,) = caplog.messages
    assert "3 renamed" in warning


def test_a_tsv_without_quoting(read):
    examples = read('question\tcontext\n"Up" is by whom?\t"It is\nWhy?\tHe said "no"\n')
    assert [(e.question, e.context) for e in examples] == [
        ('"Up" is by whom?', '"It is'),
        ("Why?", 'He said "no"'),
    ]


@pytest.mark.parametrize("write", [lambda row: table([row, row.values()]), json.dumps])
def test_a_huge_context(read, write):
    context = "A line, and more.\n" * 100_000 + "Oslo"
    (example,) = read(write({"context": context, "question": WON, "answer": "Oslo"}))
    assert example.spans == ((len(context) - 4, len(context)),)


def test_a_row_that_lacks_a_value_does_not_stop_the_rest(read):
    examples = read([{"context": CONTEXT}, {"context": None, "question": WON}, HUB[0]])
    assert [(e.question, e.context) for e in examples] == [("", CONTEXT), (WON, ""), (WON, CONTEXT)]


@pytest.mark.parametrize("start", ['{"data": [', "[", ""])
def test_rows_come_before_the_file_is_read_to_its_end(tmp_path, start):
    path = tmp_path / "data.json"
    path.write_text(start + json.dumps(HUB[0]) + " " * 200_000 + "broken")
    examples = iter_examples(path)
    assert next(examples).question == WON
    with pytest.raises(InputError, match="not valid JSON"):
        next(examples)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no questions"),
        ("[]", "no questions"),
        ("context,question\n", "no questions"),
        ("a,b\n1,2\n", "header row"),
        ({"q1": "Ana"}, "the first has 'q1'"),
        ([HUB[0], 7], "record 2: it is not an object"),
        ([HUB[0] | {"context": ["a"]}], "record 1: its context is a list"),
        ([HUB[0] | {"answers": {"value": "Ana"}}], 'no "text"'),
        ({"data": [{"paragraphs": ["a"]}]}, '"paragraphs" holds a single value'),
        (lines(HUB) + "{oops}\n", "line 3 is not valid JSON"),
        (json.dumps(HUB)[:-1], "cut short"),
        ("[" * 100_000, "nested too deeply"),
        ('context,question\na,b\n"open,b\nc,d\n', "line 3 is not valid CSV"),
        ('context,question\n"a\nb",c\nIn Oslo, Norway,Where?\n', "line 4 has 3 cells"),
        ("context,question,answer\nIn Oslo, Norway,Where?,\n", "line 2 has 4 cells"),
        ("context,question,answer,Answer\na b,c,a,b\n", "two columns are called 'answer'"),
        ("context;question;is_impossible\na;b;WAHR\n", "line 2: .*'wahr'; write true or false"),
        (gzip.compress(lines(HUB).encode(), mtime=0)[:-20], "gzip data is damaged"),
        (b"PK\x03\x04 a workbook", "not text"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_bad_file_is_named_with_its_fault(read, tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert str(caught.value).startswith(f"{tmp_path / 'data'}: ")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("name", "message"), [("missing", "check the path"), (".", "folder")])
def test_a_path_that_is_not_a_file(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path / name)


TEXTS = st.text('ab é😀,;"\t\r\n', min_size=1).filter(str.strip)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1), st.sampled_from(",;\t|"))
def test_tables_round_trip(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    path.write_bytes(table([("context", "question"), *rows], delimiter=separator).encode())
    assert [(e.context, e.question) for e in read_examples(path)] == rows


PIECES = [*',;\t"\r\n \0\ufeff[{', "a", "a b", "1", "['a']", "{'text': 'b'}", "context"]


@given(st.sampled_from(",\t"), st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_table_gives_spans_in_range_or_an_input_error(tmp_path_factory, separator, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"{separator.join([*HEADER[1:], 'start'])}\na b{separator}{rows}".encode())
    try:
        examples = read_examples(path)
    except InputError:
        return
    assert all(0 <= start < end <= len(e.context) for e in examples for start, end in e.spans)


KEYS = "data paragraphs qas context question answers text start end annotations result value id"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from(["", "a b", "b", "[", "{1}"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=3), st.booleans())
def test_any_json_gives_spans_in_range_or_an_input_error(tmp_path_factory, record, is_row):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(record | ({"context": "a b", "question": "?"} if is_row else {})))
    try:
        examples = read_examples(path)
    except InputError:
        return
    assert all(0 <= start < end <= len(e.context) for e in examples for start, end in e.spans)


@pytest.mark.parametrize(
    ("name", "questions", "documents"),
    [("covid-qa/covid-qa.json.gz", 1380, 98), ("policy-qa/dev.json.gz", 3809, 20)],
)
def test_public_data(data, caplog, name, questions, documents):
    examples = read_examples(data / name)
    assert (len(examples), len({e.document for e in examples})) == (questions, documents)
    assert all(tuple(e.context[start:end] for start, end in e.spans) == e.answers for e in examples)
    assert not caplog.messages
