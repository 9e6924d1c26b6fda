import os
import re
import signal
import subprocess
import sys
from unittest.mock import Mock

import httpx
import pytest

from made_indexes import posix_only
from slqa.server import listening


@posix_only
def test_it_serves_until_interrupted(eager_model, index_file):
    command = [sys.executable, "-m", "slqa", "serve", "--port", "0", "--model", eager_model]
    with subprocess.Popen(
        [*command, "--index", index_file],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SLQA_API_KEY": "sesame"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # if run under nohup
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                body, key = {"question": "Who designed it?"}, {"Authorization": "Bearer sesame"}
                assert client.post("/ask", json=body).status_code == 401
                assert client.post("/ask", json=body, headers=key).json()["answers"]
            server.send_signal(signal.SIGINT)
            assert server.wait(120) == 130 and server.stderr.read() == ""
        finally:
            server.kill()


def test_a_busy_port_gets_one_line(slqa):
    with listening.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        outcome = slqa("serve", "--port", port)
    assert outcome == (2, "", f"slqa: port {port} is in use; choose another with --port\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--index", "absent.slqa"], "no such index"),
        (["--ranker", "absent"], "neither a folder nor a shipped model"),
        (["--api-key", ""], "an API key must be"),
        (["--host", "a..b"], "is not an address"),
        (["--allow-host", "https://qa.example"], "takes a name"),
    ],
)
def test_bad_options_get_one_line(slqa, eager_model, options, cause):
    code, _, err = slqa("serve", "--port", 0, "--model", eager_model, *options)
    assert code == 2 and cause in err and err.count("\n") == 1


@pytest.mark.parametrize(
    ("loopback", "options", "warned"),
    [(True, [], False), (False, [], True), (False, ["--api-key", "sesame"], False)],
)
def test_an_open_server_is_warned_of(slqa, eager_model, monkeypatch, loopback, options, warned):
    monkeypatch.delenv("SLQA_API_KEY", raising=False)
    monkeypatch.setattr(listening, "is_loopback", lambda _: loopback)
    monkeypatch.setattr(listening, "server_for", Mock())
    code, _, err = slqa("serve", "--port", 0, "--model", eager_model, *options)
    assert code == 0 and ("Anyone who can reach" in err) == warned
