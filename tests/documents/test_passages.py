import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_documents import read
from slqa.documents.passages import LONG_WORDS, LONGEST_PASSAGE, PIECE_WORDS, cut_passages


def prose(sentences):
    return " ".join(f"Fact {n} is one of the many told right here." for n in range(sentences))


def cut(text, name="a.md"):
    return cut_passages(read(text, name))


def test_an_ordinary_paragraph_is_a_passage():
    paragraphs = [prose(4), prose(30), "Short.", prose(12)]
    assert [passage.text for passage in cut("\n\n".join(paragraphs))] == paragraphs


def test_a_heading_joins_what_follows_and_ends_what_went_before():
    passages = cut(f"# Lease\n## Rent\n{prose(5)}\n\nShort.\n## Pets\n- None\n- Ever\n## Keys\n")
    assert [(passage.text[:8], passage.headings, passage.line) for passage in passages] == [
        ("Lease\n##", ("Rent",), 1),
        ("Short.", ("Rent",), 5),
        ("Pets\n- N", ("Pets",), 6),
        ("Keys", (), 9),
    ]


def test_short_blocks_are_joined_up_to_a_size():
    passages = cut("- one two three four\n" * 70)
    assert [passage.text.count("one") for passage in passages] == [30, 30, 10]


def test_a_long_block_is_split_between_sentences_with_one_shared():
    passages = cut(prose(100))
    assert len(passages) == 6
    for one, other in pairwise(passages):
        assert len(one.text.split()) <= PIECE_WORDS
        assert one.text.endswith(other.text[: other.text.index(".") + 1])
    assert passages[-1].text.endswith("Fact 99 is one of the many told right here.")


@pytest.mark.parametrize(
    "unit", ["x", "ab ", "語", "y" * 700 + " ", "\u2060" * 5000 + "z"], ids=range(5)
)
def test_no_text_makes_an_oversized_passage(unit):
    text = (unit * (300_000 // len(unit))).strip()
    passages = cut(text, "a.txt")
    assert max(len(passage.text) for passage in passages) <= LONGEST_PASSAGE
    assert sum(passage.text.count(unit.strip()[-1]) for passage in passages) >= text.count(
        unit.strip()[-1]
    )


SEPARATORS = st.sampled_from([" ", ". A", "\n", "\r\n", "\r", "\n\n", "\f", " " * 900])


@given(st.lists(st.tuples(st.integers(1, 250), st.integers(1, 400), SEPARATORS), max_size=8))
def test_every_word_is_whole_in_a_passage_that_knows_its_place(parts):
    text = "".join(
        " ".join(["w" * size] * (1 + count * 5 // size)) + gap for size, count, gap in parts
    )
    passages = cut(text, "a.txt")
    found = {}
    for passage in passages:
        assert len(passage.text) <= LONGEST_PASSAGE
        assert len(passage.text.split()) <= LONG_WORDS
        for word in re.finditer(r"\S+", passage.text):
            found[passage.start + word.start(), word[0]] = passage.locate(word.start())
    assert set(found) == {(word.start(), word[0]) for word in re.finditer(r"\S+", text)}
    for (start, _), (page, line) in list(found.items())[:: len(found) // 20 + 1]:
        assert line == len(re.split(r"\r\n|\r|\n", text[:start]))
        assert page == (text.count("\f", 0, start) + 1 if "\f" in text else None)
