"""The Python in the docs runs, and its assertions hold."""

import re
import shutil
from pathlib import Path

import pytest

from tiny_matchers import ENTAILMENT, write_matcher

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/documents.md"])
def test_examples_run(page, tiny_language_model, tmp_path, monkeypatch):
    write_matcher(tmp_path / "runs" / "ranker", tiny_language_model)
    write_matcher(tmp_path / "runs" / "entailment", tiny_language_model, ENTAILMENT)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
