"""Fetching by name, from a hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from slqa.errors import ModelError
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.pretrained import with_hashes

CONFIG = b'{"model_type":"bert","hidden_size":2,"num_hidden_layers":1,"num_attention_heads":1}'
FILES = {
    "old/bert": {"config.json": CONFIG, "vocab.txt": b"a", "model.safetensors": b"b"},
    "some/gpt": {"config.json": b'{"model_type":"gpt2"}', "model.safetensors": b"c"},
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            repository, _, rest = self.path[1:].partition("/resolve/")
            asked.append(name := rest.partition("/")[2])
            data = FILES.get(repository, {}).get(name, b"")
            self.send_response(200 if data else 404)
            if repository not in FILES:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data if self.command == "GET" else b"")

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


def hashes(name):
    return with_hashes(LanguageModelSettings(name=name, layers=(1,))).sha256


def test_a_repository_may_have_only_a_vocabulary_file(requests):
    expected = {name: hashlib.sha256(data).hexdigest() for name, data in FILES["old/bert"].items()}
    assert hashes("old/bert") == expected


def test_a_model_that_cannot_be_run_is_refused_before_its_weights_are_fetched(requests):
    with pytest.raises(ModelError, match="some/gpt holds a gpt2 model"):
        hashes("some/gpt")
    assert set(requests) == {"config.json"}


def test_a_misspelt_name_is_not_blamed_on_the_network(requests):
    with pytest.raises(ModelError, match="neither a folder nor a model"):
        hashes("old/brt")
