import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.text.sentences import number_sentences
from slqa.text.words import HIDDEN, split_words


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("Fee:\n\n\n  40 EUR  due", ["Fee", ":", "40", "EUR", "due"]),
        ("It costs $1,250.50.", ["It", "costs", "$", "1,250.50", "."]),
        ("Cafe\u0301 \ufb01rm", ["Café", "firm"]),
        ("O’Brien’s U.S. re\u00adfund", ["O'Brien", "'s", "U.S.", "refund"]),
        (f"reim{HIDDEN}{HIDDEN}bursed at 10:30", ["reimbursed", "at", "10:30"]),
        ("Write to ana@example.org.", ["Write", "to", "ana@example.org", "."]),
        ("a\x00b\ud800c\u200bd", ["a", "b", "c", "d"]),
        ("東京", ["東", "京"]),
        (" \n\u200b", []),
    ],
)
def test_words(text, forms):
    assert split_words(text).forms == forms


def test_offsets_index_the_text_as_given():
    words = split_words("Cafe\u0301 \ufb01rm İz hired Bo.")
    assert (words.starts[4], words.ends[4], words.forms[4]) == (19, 21, "Bo")


@given(st.text(st.one_of(st.characters(), st.sampled_from("ab1 .,'’s@:/\n\r\u00ad\u0301\ud800"))))
def test_words_are_in_order_and_leave_out_no_letter(text):
    words = split_words(text)
    assert np.all(words.starts < words.ends) and np.all(words.ends[:-1] <= words.starts[1:])
    quoted = [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]
    assert all(word == word.strip() for word in quoted)
    assert list(filter(str.isalnum, "".join(quoted))) == list(filter(str.isalnum, text))
    "".join(words.forms).encode()  # a tokenizer raises on what UTF-8 cannot hold


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \t\n", "\u2029"])
def test_a_blank_line_is_a_break_and_a_line_end_is_not(gap):
    assert split_words(f"a\r\nb\nc{gap}d").breaks.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Dr. J. Smith paid $4.50 on Jan. 3. He left.", 2),
        ('She said "Go." They went! Did they?', 3),
        ("A line that is\nwrapped. Another", 2),
        ("Heading\n\nBody text", 2),
    ],
)
def test_sentences(text, count):
    assert number_sentences(split_words(text))[-1] + 1 == count
