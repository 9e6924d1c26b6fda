import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from slqa import Reader

QUESTION = "When did the bridge open?"
TEXT = "😀 The bridge opened in 1932. It was designed by John Bradfield."


def test_a_context_gets_what_the_command_prints(client, slqa, eager_model):
    printed = slqa(
        "ask", QUESTION, "--context", TEXT, "--top-k", 3, "--json", "--model", eager_model
    )
    reply = client.post("/ask", json={"question": QUESTION, "context": TEXT, "top_k": 3}).json()
    assert reply == json.loads(printed.out)
    assert len(reply["answers"]) == 3


@pytest.mark.parametrize(("min_score", "key"), [(0, "answers"), (1, "nearest")])
def test_the_index_gets_what_the_command_prints_beside_it(
    client, slqa, eager_model, index_file, monkeypatch, min_score, key
):
    reply = client.post("/ask", json={"question": QUESTION, "min_score": min_score})
    assert reply.json()[key][0]["source"] in ("notes/bridge.md", "notes/food/rice.txt")
    assert index_file.parent.name not in reply.text
    monkeypatch.chdir(index_file.parent)
    options = "--index", index_file, "--min-score", min_score, "--model", eager_model
    assert reply.json() == json.loads(slqa("ask", QUESTION, "--json", *options).out)


def test_a_list_of_contexts_gives_positions_as_sources(client):
    texts = ["", TEXT]
    (answer,) = client.post("/ask", json={"question": QUESTION, "context": texts}).json()["answers"]
    assert answer["source"] == 1
    assert TEXT[answer["start"] : answer["end"]] == answer["answer"]


@pytest.mark.parametrize("empty", ["", []])
def test_an_empty_context_does_not_fall_back_on_the_index(client, empty):
    reply = client.post("/ask", json={"question": QUESTION, "context": empty})
    assert reply.json() == {"question": QUESTION, "answers": []}


def test_a_context_that_names_a_file_is_only_text(client, index_file):
    path = str(index_file.parent / "notes" / "bridge.md")
    (answer,) = client.post("/ask", json={"question": QUESTION, "context": path}).json()["answers"]
    assert answer["sentence"] in path


def test_text_that_is_not_valid_unicode_is_answered_from_the_rest(client):
    body = {"question": "Who\ud800 won?\0", "context": "Ana \udc00\0 won."}
    reply = client.post("/ask", content=json.dumps(body)).json()
    assert reply["question"] == body["question"]
    assert reply["answers"][0]["sentence"] == body["context"]


@pytest.mark.parametrize("kind", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_the_content_type_does_not_matter(client, kind):
    headers = {"Content-Type": kind} if kind else {}
    reply = client.post("/ask", content=json.dumps({"question": QUESTION}), headers=headers)
    assert reply.json()["answers"]


def test_without_an_index_a_context_is_needed(serve, eager_reader):
    reply = serve(eager_reader).post("/ask", json={"question": QUESTION})
    assert reply.status_code == 400 and "--index" in reply.json()["error"]


def test_a_damaged_index_is_named_in_the_log_alone(
    serve, eager_reader, index_file, tmp_path, caplog
):
    copy = shutil.copy(index_file, tmp_path / "private.slqa")
    client = serve(eager_reader, index_file=copy)
    copy.write_bytes(b"x" * 4096)
    reply = client.post("/ask", json={"question": QUESTION})
    assert reply.status_code == 503 and "private" not in reply.text
    assert "private.slqa" in caplog.text


def test_sixteen_clients_get_the_answers_of_a_series(serve, eager_model):
    reader = Reader.load(eager_model)
    client = serve(reader)
    bodies = [
        {
            "question": f"Who won race {n}?",
            "context": f"{TEXT} Ana won {n % 5}.",
            "top_k": n % 3 + 1,
        }
        for n in range(48)
    ]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda body: client.post("/ask", json=body).json(), bodies))
    expected = [[asdict(answer) for answer in reader.answer(**body)] for body in bodies]
    assert [reply["answers"] for reply in replies] == json.loads(json.dumps(expected))
