import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from slqa import Reader
from tiny_models import write_language_model, write_reader

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLQA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def floating_point_mode_is_left_alone():
    """ONNX Runtime and PyTorch can flush tiny numbers to zero in the whole of a user's program."""
    yield
    assert sys.float_info.min / 2 > 0


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that SLQA_DATA names. See docs/development.md."""
    folder = os.environ.get("SLQA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs public data sets: set SLQA_DATA (see docs/development.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory):
    return write_language_model(tmp_path_factory.mktemp("tiny") / "encoder")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_language_model):
    return write_reader(tmp_path_factory.mktemp("tiny") / "model", tiny_language_model)


@pytest.fixture(scope="session")
def tiny_reader(tiny_model):
    return Reader.load(tiny_model)


@pytest.fixture(scope="session")
def reader():
    """The shipped reader. Its first use fetches the language model."""
    return Reader.load()


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def slqa(capsys, monkeypatch):
    """Run the command line in this process."""
    from slqa.cli.main import main

    def run(*arguments, input=None):
        data = input.encode() if isinstance(input, str) else input or b""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8"))
        capsys.readouterr()
        return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return run
