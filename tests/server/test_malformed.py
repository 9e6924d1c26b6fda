"""Whatever is sent, the reply is an answer or one line that names the cause."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

PAIR = {"question": "Who won?", "context": "Ana won."}
OPTIONS = {"top_k": 2, "max_answer_len": 3, "handle_impossible_answer": True}
VALID = [
    ("/ask", PAIR | {"top_k": 2, "min_score": 0}),
    ("/ask", {"question": "Who won?"}),
    ("/", {"inputs": PAIR, "parameters": OPTIONS}),
    ("/v2/rerank", {"query": "Who?", "documents": ["Ana."], "top_n": 1, "max_tokens_per_doc": 5}),
    ("/page/ask", {"question": "Who won?", "text": "Ana won."}),
    ("/page/ask", {"question": "Who won?", "files": ["none"]}),
    ("/page/attention", PAIR),
]

texts = st.text(st.sampled_from("\0\ud800\udfff\u200b\n \"'(*a1.😀") | st.characters(), max_size=12)
values = texts | st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)


def spoilt(value):
    """`value` with one part of it replaced, or a key added."""
    if isinstance(value, list):
        return values | st.lists(spoilt(value[0]), min_size=1, max_size=2)
    if not isinstance(value, dict):
        return values
    changes = [st.fixed_dictionaries({key: spoilt(inner)}) for key, inner in value.items()]
    return st.one_of(*changes, st.dictionaries(texts, values, max_size=1)).map(value.__or__)


def check(reply):
    assert reply.status_code < 500
    if not reply.is_success:
        (message,) = reply.json().values()
        assert len(message.splitlines()) == 1 and len(message) < 300


@pytest.mark.parametrize(("path", "body"), VALID)
@given(data=st.data())
def test_any_value_in_any_place(client, path, body, data):
    check(client.post(path, content=json.dumps(data.draw(spoilt(body)))))


@pytest.mark.parametrize("path", sorted(dict(VALID)))
def test_bodies_that_are_not_json_objects(client, path):
    deep = b"[" * 100_000, b'{"question":' + b"[" * 900 + b"]" * 900 + b"}"
    for body in (b"", b"{", b"null", b"[]", b"NaN", b"\xff\xfe\0", b'"\xe9"', b"9" * 9000, *deep):
        reply = client.post(path, content=body)
        check(reply)
        assert reply.status_code == 400


@given(name=st.sampled_from(["", "a.txt", "a.md", "../a.jsonl", "\0.rst"]), data=st.binary())
def test_any_file(client, name, data):
    check(reply := client.post("/page/files", params={"name": name}, content=data))
    if reply.is_success:
        check(client.post("/page/ask", json={"question": "Who?", "files": [reply.json()["id"]]}))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{,}", "the body is not JSON"),
        ("[]", "the body: this should be a JSON object"),
        ("{}", "question: this is required"),
        ('{"question": " "}', "the question is empty"),
        (json.dumps({"question": "why " * 600}), "the question is longer than the limit"),
        ('{"question": "Who?", "contxt": "Ana."}', "contxt: no such key"),
        (
            '{"question": "Who?", "context": ["Ana.", 1]}',
            "context.1: this should be a valid string",
        ),
        ('{"question": "Who?", "top_k": true}', "top_k: this should be a valid integer"),
        ('{"question": "Who?", "top_k": 101}', "top_k: this should be less than or equal to 100"),
        ('{"question": "Who?", "min_score": NaN}', "min_score: this should be a finite number"),
    ],
)
def test_the_cause_is_named(client, body, message):
    reply = client.post("/ask", content=body)
    assert reply.status_code == 400 and reply.json()["error"].startswith(message)
