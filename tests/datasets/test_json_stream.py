import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets import json_stream
from slqa.datasets.json_stream import JsonStream
from slqa.errors import InputError

TEXT = st.text('a é😀\\"\n,]}')
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=4,
)


class Trickle(io.StringIO):
    def __init__(self, text, step):
        super().__init__(text)
        self.step = step

    def read(self, size):
        return super().read(self.step)


@given(
    st.dictionaries(TEXT, st.lists(VALUES, max_size=4), max_size=3),
    st.integers(1, 40),
    st.sampled_from([None, 1]),
)
def test_it_agrees_with_json_wherever_the_reads_fall(value, step, indent):
    text = json.dumps(value, indent=indent)
    stream = JsonStream(Trickle(text, step))
    walked = {key: list(stream.items()) for key in stream.keys()}  # noqa: SIM118
    assert walked == json.loads(text, parse_int=str, parse_float=str)
    assert stream.peek() == ""


def test_an_error_gives_the_line_in_the_whole_file():
    stream = JsonStream(Trickle("[\n" + '{"a": 1},\n' * 50 + '{"a" 1}]', 7))
    with pytest.raises(InputError, match="line 52 "):
        list(stream.items())


def test_a_value_that_never_ends_is_refused(monkeypatch):
    monkeypatch.setattr(json_stream, "LONGEST_VALUE", 100)
    with pytest.raises(InputError, match="over 100 characters"):
        JsonStream(Trickle('"' + "a" * 1000, 50)).value()
