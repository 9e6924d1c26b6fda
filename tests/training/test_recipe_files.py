import pytest

from slqa.errors import InputError
from slqa.training.recipe_files import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, *overrides):
        (tmp_path / "mine.toml").write_bytes(text.encode("utf-16"))
        return read_table(str(tmp_path / "mine.toml"), overrides)

    return read


def test_a_recipe_from_windows(read):
    table = read("[data]\r\ntrain = 'data\\train.json'\r\nsource = \"a\\nb\"", 'labels=["a"]')
    assert table == {"data": {"train": r"data\train.json", "source": "a\nb"}, "labels": ["a"]}


@pytest.mark.parametrize("path", [r"data\train.json", r"data\new.json", r"C:\Users\ana\a.json"])
def test_backslashes_in_double_quotes_are_explained(read, path):
    with pytest.raises(InputError, match=r"\Arecipe .*mine\.toml: .*single quotes\Z"):
        read(f'[data]\ntrain = "{path}"')


def test_a_bad_override_is_not_blamed_on_the_recipe(read):
    with pytest.raises(InputError, match=r"\A--set labels: "):
        read("", "labels=[a, b]")
