import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from slqa import Reader
from slqa.server import limits

BODY = {"question": "Who won?", "context": "Ana won."}


def begin(client, length, sent=b"", path="/ask"):
    """A connection on which a request has declared `length` bytes, and sent only `sent`."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + sent)
    return connection


def status_on(connection):
    return int(connection.recv(4096).split()[1])


@pytest.fixture
def held(serve, eager_model):
    """A server with one worker, which is kept on a first request until `release` is set."""
    reader = Reader.load(eager_model, threads=1)
    asked, started, release, answer = [], threading.Event(), threading.Event(), reader.answer

    def slow(question, *rest):
        asked.append(question)
        started.set()
        release.wait()
        return answer(question, *rest)

    reader.answer = slow
    client = serve(reader)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.post, "/ask", json=BODY)
        try:
            assert started.wait(60)
            yield client, release, asked
        finally:
            release.set()


@pytest.mark.parametrize(
    ("path", "limit"),
    [("/ask", limits.LARGEST_BODY), ("/page/files?name=a", limits.LARGEST_UPLOAD)],
)
def test_a_large_body_is_refused_before_it_is_sent(client, path, limit):
    with begin(client, limit + 1, path=path) as connection:
        assert status_on(connection) == 413


def test_a_chunked_body_is_counted(client, monkeypatch):
    data = json.dumps(BODY).encode()
    monkeypatch.setattr(limits, "LARGEST_BODY", len(data))
    assert client.post("/ask", content=iter([data[:9], data[9:]])).is_success
    reply = client.post("/ask", content=iter([data, b" "]))
    assert reply.status_code == 413 and "limit" in reply.json()["error"]


def test_a_body_that_stalls_is_dropped(client, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.05)
    with begin(client, 100, b"{") as connection:
        assert status_on(connection) == 408


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/ask", BODY | {"context": ["a"] * (limits.MOST_TEXTS + 1)}),
        ("/ask", BODY | {"context": ["a", " " * limits.MOST_CHARACTERS]}),
        ("/", {"inputs": [BODY] * (limits.MOST_TEXTS + 1)}),
        ("/", {"inputs": BODY | {"context": " " * (limits.MOST_CHARACTERS + 1)}}),
        ("/v2/rerank", {"query": "a", "documents": ["a"] * (limits.MOST_TEXTS + 1)}),
    ],
)
def test_too_much_to_read_is_refused_with_the_limit(client, path, body):
    reply = client.post(path, json=body)
    assert reply.status_code == 413 and "limit of 1,000" in reply.text


def test_a_full_queue_refuses_at_once_and_recovers(held, monkeypatch):
    client, release, _ = held
    monkeypatch.setattr(limits, "MOST_WAITING", 2)
    with ThreadPoolExecutor(3) as pool:
        sent = [pool.submit(client.post, "/ask", json=BODY) for _ in range(3)]
        refused = next(as_completed(sent)).result()
        healthy = client.get("/health").is_success
        release.set()
    assert healthy and refused.headers["retry-after"] == "1"
    assert sorted(future.result().status_code for future in sent) == [200, 200, 429]
    assert client.post("/ask", json=BODY).is_success


def test_bodies_in_hand_are_limited_together(held, monkeypatch):
    client, release, _ = held
    monkeypatch.setattr(limits, "MOST_BYTES_IN_HAND", len(json.dumps(BODY)) + 10)
    assert client.post("/ask", json=BODY).status_code == 429
    release.set()
    assert any(time.sleep(0.05) or client.post("/ask", json=BODY).is_success for _ in range(600))


def test_no_work_is_done_for_a_client_that_has_left(held):
    client, release, asked = held
    data = json.dumps(BODY | {"question": "Who left?"}).encode()
    with begin(client, len(data), data) as connection:
        client.get("/health")
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""  # so the server has seen it go
    client.get("/health")
    release.set()
    assert client.post("/ask", json=BODY).is_success
    assert "Who left?" not in asked
