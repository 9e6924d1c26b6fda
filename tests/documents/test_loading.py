import subprocess
import sys
import threading

import pytest

from sample_documents import column, make_pdf, read
from slqa.documents.errors import UnreadableError
from slqa.documents.loading import DocumentLoader

PDF = make_pdf(column(["Rent is due."]))


def nest_forms(canvas):
    """Each form draws the one before ten times over, so the last takes for ever."""
    for level in range(12):
        canvas.beginForm(f"f{level}")
        for _ in range(10 if level else 0):
            canvas.doForm(f"f{level - 1}")
        canvas.endForm()
    canvas.doForm("f11")


def test_one_child_starts_at_need_and_ends_with_the_loader():
    with DocumentLoader() as loader:
        assert loader.load_bytes(b"Rent", "a.txt").text == "Rent"
        assert loader._child is None
        assert loader.load_bytes(PDF, "-") == read(PDF, "-")
        child = loader._child
        with pytest.raises(UnreadableError, match=r"^cut\.pdf: damaged"):
            loader.load_bytes(PDF[:200], "cut.pdf")
        assert loader._child is child
    assert child.poll() is not None


def test_a_file_that_hangs_costs_only_itself():
    with DocumentLoader(time_limit=1) as loader:
        with pytest.raises(UnreadableError, match=r"^slow\.pdf: timed out"):
            loader.load_bytes(make_pdf([nest_forms]), "slow.pdf")
        loader.time_limit = 60
        assert loader.load_bytes(PDF, "a.pdf").text == "Rent is due."


def test_a_crash_costs_only_its_file():
    with DocumentLoader() as loader:
        loader.load_bytes(PDF, "a.pdf")
        threading.Timer(0.3, loader._child.kill).start()
        with pytest.raises(UnreadableError, match="crashed"):
            loader.load_bytes(make_pdf([nest_forms]), "bad.pdf")
        assert loader.load_bytes(PDF, "a.pdf").text == "Rent is due."


def test_it_works_in_a_daemon_and_never_runs_the_script_again(tmp_path):
    (tmp_path / "a.pdf").write_bytes(PDF)
    (tmp_path / "script.py").write_text(
        "import multiprocessing\n"
        "from slqa.documents.loading import DocumentLoader\n"
        "open('runs', 'a').write('x')\n"
        "multiprocessing.current_process().daemon = True\n"
        "with DocumentLoader() as loader:\n"
        "    print(loader.load('a.pdf').text)\n"
    )
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output == "Rent is due.\n"
    assert (tmp_path / "runs").read_text() == "x"
