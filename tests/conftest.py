import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that SLQA_DATA names. See docs/development.md."""
    folder = os.environ.get("SLQA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs public data sets: set SLQA_DATA (see docs/development.md)")
    return Path(folder)
