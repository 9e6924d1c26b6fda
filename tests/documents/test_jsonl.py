import json

import pytest

from sample_documents import blocks, read
from slqa.documents.errors import UnreadableError
from slqa.documents.passages import cut_passages


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_record_keeps_its_line_and_title(end):
    records = [{"id": 7, "text": "Red.\n\nAnd\nround.", "Title": "X200"}, {"text": "Blue\u2028."}]
    lines = [json.dumps(records[0]), "", json.dumps(records[1], ensure_ascii=False), '"Green."']
    passages = cut_passages(read(end.join(lines), "a.jsonl"))
    assert [(passage.text, passage.headings, passage.line) for passage in passages] == [
        ("X200\u2029Red.\u2029And round.", ("X200",), 1),
        ("Blue .", (), 3),
        ("Green.", (), 4),
    ]
    assert passages[0].locate(passages[0].text.index("round")) == (None, 1)


def test_other_fields_are_labelled():
    line = '{"unit_price": 1.50, "by": {"name": "Ana"}, "paid": true, "v": [0.1], "note": null}'
    assert blocks(read(line, "a.jsonl")) == ["unit price: 1.50", "name: Ana", "paid: true"]


def test_an_array_with_a_record_on_each_line():
    document = read('[\n{"text": "\\u001b[1mRed"},\n\ufeff{"text": "Blue"}\n]', "a.jsonl")
    assert (document.text, document.warnings) == ("\nRed\nBlue\n", ())


def test_a_missing_number_and_an_end_of_file_mark_are_not_text():
    document = read('{"text": "Red", "mass": NaN}\r\n\x1a', "a.jsonl")
    assert (blocks(document), document.warnings) == (["Red"], ())


def test_invalid_unicode_is_replaced():
    assert read(r'{"text": "a\ud800b\u0000c"}', "a.jsonl").text == "a\ufffdb c"


def test_damaged_lines_are_counted_and_the_rest_read():
    document = read('{"text": "Yes"}\n{"text": \n' + "[" * 100_000, "a.jsonl")
    assert blocks(document) == ["Yes"]
    assert document.warnings == ("lines that are not JSON were not read (2, the first is line 2)",)


def test_json_spread_over_lines_is_refused():
    with pytest.raises(UnreadableError, match="damaged: line 1"):
        read('{\n "text": [\n  "Yes"\n ]\n}', "a.jsonl")
