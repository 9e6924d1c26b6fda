import csv
import gzip
import io
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.pair_files import holds_pairs, read_pairs
from slqa.datasets.pair_labels import is_relevant, label_number
from slqa.datasets.trec import read_run, write_run
from slqa.errors import InputError

ROWS = [('"Hi," said Zoë', "b c", "1"), ("d", "e", "0")]
FILES = {
    "csv": 'sentence1,sentence2,label\n"""Hi,"" said Zoë",b c,1\nd,e,0\n',
    "excel": 'My pairs\n\nLabel;Text A;Text B\n1,0;"""Hi,"" said Zoë";b c\n;;\n0,0;d;e\n',
    "unquoted": 'qid\tquestion\tanswer\tlabel\n1\t"Hi," said Zoë\tb c\t1\n2\td\te\t0\n',
    "quora": '1\t"Hi," said Zoë\tb c\t7\n\n0\td\te\t8\n',
    "lines": "\n".join(
        json.dumps({"premise": a, "hypothesis": b, "label": int(c)}) for a, b, c in ROWS
    ),
    "array": json.dumps([{"query": a, "text": b, "relevant": float(c)} for a, b, c in ROWS]),
}
SAVINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode("cp1252")),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "pairs"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_pairs(path)

    return read


def triples(pairs):
    return [(pair.first, pair.second, pair.label) for pair in pairs]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", FILES)
def test_every_layout_and_encoding_gives_the_same_pairs(read, layout, saving):
    assert triples(read(SAVINGS[saving](FILES[layout]))) == ROWS


cells = st.text('a é,;"\t\n', max_size=8).map("x{}".format)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(read, rows, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("question1", "question2"), *rows])
    assert triples(read(table.getvalue())) == [(*row, None) for row in rows]


def test_a_querys_rows_need_not_be_together_and_each_gets_its_own_id(read):
    pairs = read("id,query,candidate\nx y,a,1\n,b,2\nx y,a,3\n")
    assert [(pair.group, pair.id) for pair in pairs] == [
        ("query-1", "x_y"),
        ("query-2", "row-2"),
        ("query-1", "x_y#row-3"),
    ]


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        ("-, Neutral ,TRUE,", [None, "neutral", "true", None]),
        ("-1,0,1,2", [None, "0", "1", "2"]),
        ("-1,+1", ["-1", "1"]),
    ],
)
def test_labels(read, written, labels):
    rows = "".join(f"a,b,{label}\n" for label in written.split(","))
    assert [pair.label for pair in read(f"text1,text2,label\n{rows}")] == labels


def test_a_quotation_that_runs_over_several_rows_does_not_join_them(read):
    pairs = read('query\tcandidate\tlabel\nq\t"It rained.\t0\nq\tWe left.\t1\nq\tSo."\t0\n')
    assert [pair.second for pair in pairs] == ['"It rained.', "We left.", 'So."']


def test_rows_under_a_merged_cell_are_counted_and_join_no_query(read, caplog):
    pairs = read("query,candidate,label\nQ1,a,0\n,b,1\nQ2,d,0\n,e,1\n")
    assert len({pair.group for pair in pairs}) == 4 and "merged cell: 2" in caplog.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("query,passage,label\nq,a b,1\nq,c,0\n", True),
        ("query,document,relevance\nq,a b,2\nq,c,\n", True),
        ("question,context,label\nq,a 1,1\nq,c,c\n", False),
        ("question,context,answer,label\nq,a,a,1\n", False),
        ("question,context\nq,a\n", False),
    ],
)
def test_relevance_is_told_from_answers(tmp_path, content, expected):
    (tmp_path / "rows.csv").write_text(content)
    assert holds_pairs(tmp_path / "rows.csv") == expected


def test_what_a_label_means():
    assert [is_relevant(label) for label in ("2", "yes", "0", "-1", "false")] == [1, 1, 0, 0, 0]
    assert [label_number(n, ("duplicate", "different")) for n in ("1", "no", "different")] == [
        0,
        1,
        1,
    ]
    assert label_number("2", ("Entailment", "neutral", "contradiction")) == 2
    assert [label_number(n, ("entailment", "not_entailment")) for n in ("0", "1", "yes")] == [
        0,
        1,
        0,
    ]
    with pytest.raises(InputError, match="not one of the model's"):
        label_number("0", ("1", "2", "3"))


def test_a_question_about_a_context_ranks_its_sentences(read):
    pairs = read('context,question,answer\n"Dr. Bo left.  Ana won. It rained.",Who won?,Ana\n')
    sentences = [("Dr. Bo left.", "0"), ("Ana won.", "1"), ("It rained.", "0")]
    assert triples(pairs) == [("Who won?", *sentence) for sentence in sentences]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no pairs"),
        ("a,b\n1,2\n", "holds no pairs"),
        ("[1, 2]", "holds no pairs"),
        ("sentence1,sentence2\n", "holds no pairs"),
        ("sentence1,sentence2\na,b,c\n", "line 2 has 3 cells"),
        ("text1,text2,label,label\na,b,1,0\n", "two columns are called 'label'"),
        ("text1,text2,label\nWell, yes,b,\n", "line 2 has 4 cells"),
        ("0\tq\ta\t1\n1\tq\tb\t0\n2\tq\tc\t0\n", "line 3 begins with '2'"),
        ("1\ta\tb\t1\n0\ta\n", "line 2 has 2 cells"),
        ('{"q1": "a", "q2": "b"}\n{"q1": ["a"], "q2": "b"}', 'record 2: its "q1" is a list'),
        ('{"q1": "a", "q2": "b"}\n[3]', "record 2: it is not an object"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"pairs: .*{message}"):
        read(content)


def test_a_run_file_keeps_every_digit_and_refuses_what_is_not_one(tmp_path):
    run = {"q": {"a": 0.1 + 0.2, "é": 1 - 1e-12}}
    write_run(tmp_path / "run", run)
    assert read_run(tmp_path / "run") == run
    assert (tmp_path / "run").read_text("utf-8").startswith("q Q0 é 1 ")
    for text in ("q 0 a 1 nan x", "q 0 a 1", "q 0 a 1 1 x\nq 0 a 1 1 x"):
        (tmp_path / "run").write_text(text)
        with pytest.raises(InputError, match=r"line \d"):
            read_run(tmp_path / "run")


IDS = st.text("aé1#-", min_size=1, max_size=3)


@given(
    st.dictionaries(IDS, st.dictionaries(IDS, st.floats(allow_nan=False), min_size=1), min_size=1),
    st.sampled_from(list(SAVINGS)),
)
def test_any_run_survives_any_saving(tmp_path_factory, run, saving):
    path = tmp_path_factory.getbasetemp() / "any.run"
    write_run(path, run)
    path.write_bytes(SAVINGS[saving](path.read_text("utf-8")))
    assert read_run(path) == run


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("wikiqa/WikiQA-test.tsv", {"0": 5872, "1": 293}),
        ("trecqa/clean-test.tsv", {"0": 1194, "1": 248}),
        ("quora/test.tsv", {"0": 5000, "1": 5000}),
        (
            "snli/snli_1.0_test.jsonl.gz",
            {"entailment": 3368, "neutral": 3219, "contradiction": 3237, None: 176},
        ),
    ],
)
def test_the_public_files(data, name, labels):
    assert holds_pairs(data / name)
    assert Counter(pair.label for pair in read_pairs(data / name)) == labels


def test_squad_is_a_readers_file(data):
    assert not holds_pairs(data / "squad" / "dev-v1.1.json.gz")
