from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.toml_text import parse_toml
from slqa.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_saving_gives_the_same_table(encoding, end):
    text = '# Mine\n[a]\nb = """Café\nbar"""\n\x1a'.replace("\n", end)
    assert parse_toml(text.encode(encoding), "") == {"a": {"b": "Café\nbar"}}


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000], ids=["long", "deep"])
def test_what_python_cannot_hold_is_refused(value):
    with pytest.raises(InputError, match="too long or a list too deep"):
        parse_toml(f"a = {value}".encode(), "")


@given(st.lists(st.sampled_from([*"a1=\"'“[]{},#\\ \xa0\r\n\0", "a = ", '"""'])).map("".join))
def test_any_text_gives_a_table_or_an_input_error(text):
    with suppress(InputError):
        assert isinstance(parse_toml(text.encode(), ""), dict)
