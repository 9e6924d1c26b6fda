import os

import pytest

from slqa.index.locations import Locations, is_under


@pytest.mark.parametrize(
    ("key", "inside", "outside"),
    [
        (b"a/b.txt", [b"", b"a", b"a/b.txt", b"..", b"../.."], [b"a/b", b"b", b"../a"]),
        (b"../x/b.txt", [b"..", b"../x", b"../.."], [b"", b"x", b"../xy", b"../../x"]),
        (b"../../b.txt", [b"../.."], [b"", b".."]),
    ],
)
def test_what_is_under_a_folder(key, inside, outside):
    assert [folder for folder in inside + outside if is_under(key, folder)] == inside


def test_a_file_on_another_drive_keeps_its_whole_path(tmp_path, monkeypatch):
    def refuse(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    file = tmp_path.resolve() / "docs" / "a.txt"
    monkeypatch.setattr(os.path, "relpath", refuse)
    locations = Locations(tmp_path / "home")
    key = locations.key(file)
    assert Locations(tmp_path / "moved" / "home").path(key) == file
    assert is_under(key, locations.key(file.parent))
    assert not is_under(key, b"")
