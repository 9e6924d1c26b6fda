"""Getting a model, and what is said when that fails."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from slqa import extras
from tiny_models import write_language_model, write_reader

ASK = "ask", "Who wrote it?", "--context", "Ottoline Marsh wrote it.", "--min-score", "0"


def rewrite(folder, **changes):
    description = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(description | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "name a folder that `slqa train`"),
        (lambda f: (f / "model.json").unlink(), "train the model again"),
        (lambda f: (f / "model.json").write_text('{"kind"'), "model.json is damaged"),
        (lambda f: (f / "model.json").write_bytes(b"\xff\xfe[]"), "model.json is damaged"),
        (lambda f: (f / "weights.safetensors").unlink(), "train the model again"),
        (lambda f: os.truncate(f / "weights.safetensors", 999), "weights.safetensors is damaged"),
        (lambda f: rewrite(f, reading={"max_answer_words": 0}), "max_answer_words"),
        (lambda f: rewrite(f, language_model={"name": "a", "layers": [1]}), "does not describe"),
        (lambda f: rewrite(f, format_version=99, new=1), "upgrade slqa"),
    ],
)
def test_a_damaged_model_folder_gets_one_line(slqa, tiny_model, tmp_path, damage, message):
    damage(shutil.copytree(tiny_model, tmp_path / "model"))
    code, out, err = slqa(*ASK, "--model", tmp_path / "model")
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


def test_first_use_with_no_hub_gets_one_line(tiny_language_model, tmp_path):
    requests = []

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.close_connection = True  # with no reply

        do_GET = do_HEAD

    model = write_reader(tmp_path / "model", replace(tiny_language_model, name="some/encoder"))
    with HTTPServer(("127.0.0.1", 0), Down) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        places = {"SLQA_CACHE": str(tmp_path), "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        places["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        command = [sys.executable, "-m", "slqa", *ASK, "--model", model]
        result = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
        server.shutdown()
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "connect to the network once, or run `slqa download DIR`" in result.stderr
    assert requests and all("/some/encoder/" in p and "torch" not in agent for p, agent in requests)


def test_a_download_holds_all_that_a_model_needs(slqa, tmp_path, monkeypatch):
    model = write_reader(tmp_path / "model", write_language_model(tmp_path / "hub" / "encoder"))
    expected = slqa(*ASK, "--model", model)
    for _ in range(2):
        assert slqa("download", tmp_path / "copy", "--model", model).code == 0
    shutil.rmtree(tmp_path / "hub")
    moved = (tmp_path / "copy").rename(tmp_path / "moved")

    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "first"))
    assert slqa(*ASK, "--model", moved) == expected
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "second"))
    assert slqa(*ASK, "--model", model).code == 2
    monkeypatch.setenv("SLQA_PRETRAINED", str(moved))
    assert slqa(*ASK, "--model", model) == expected


def test_a_download_replaces_no_other_file(slqa, tiny_model, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    assert "would be lost" in slqa("download", tmp_path, "--model", tiny_model).err
    assert (tmp_path / "model.json").read_text() == "mine"


def test_a_missing_extra_gets_one_line(slqa, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    code, _, err = slqa("train", "reader", "--out", tmp_path)
    assert (code, err.count("\n")) == (2, 1) and 'pip install ".[train]"' in err


def test_answering_imports_no_heavy_package(tiny_model, tiny_reader):
    arguments = [*ASK, "--model", str(tiny_model)]
    script = f"import sys; from slqa.cli.main import main; main({arguments}); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    imported = set(result.stdout.split())
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "onnx", "huggingface_hub", "pypdfium2"}
