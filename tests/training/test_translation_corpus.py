import pytest

from slqa.training.translation.corpus import read_parallel
from slqa.training.translation.recipe import ParallelDataSettings


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("A dog\nTwo men\n", "Ein Hund\r\nZwei Männer"),
        ("A dog\rTwo men\r", "Ein Hund\rZwei Männer\r\n"),
        ("A\rdog\nTwo men\n", "Ein Hund\nZwei\rMänner\n"),
        ("A dog\nTwo men\n\x1a", "\ufeffEin Hund\n\ufeffZwei Männer\n\n\x1a"),
    ],
    ids=["windows", "old mac", "stray returns", "joined"],
)
def test_each_sentence_keeps_its_translation(tmp_path, english, german):
    (tmp_path / "val.en").write_bytes(english.encode())
    (tmp_path / "val.de").write_bytes(german.encode())
    parallel = read_parallel(ParallelDataSettings(folder=str(tmp_path)), "val")
    assert parallel == (["A dog", "Two men"], ["Ein Hund", "Zwei Männer"])
