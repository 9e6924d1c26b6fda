import numpy as np
import pytest

from slqa.reading.candidates import find_candidates
from slqa.reading.engine import Reading


@pytest.fixture
def read(tiny_reader):
    def read(text, *peaks):
        """`peaks` are (quotation, logit): every other word is most unlikely."""
        layout = tiny_reader.encode(text).layout
        logits = np.full((2, len(layout.starts)), -20, np.float32)
        for quote, logit in peaks:
            start = text.index(quote)
            logits[0, layout.starts == start] = logit / 2
            logits[1, layout.ends == start + len(quote)] = logit / 2
        return Reading(layout, logits[None])

    return read


def test_mentions_of_one_answer_pool_their_chances(read):
    readings = [
        read("Go to Bergen.", ("Bergen", 10.5)),
        read("See the Oslo fjord.", ("the Oslo fjord", 10)),
        read("OSLO FJORD it is.", ("OSLO FJORD", 10.1)),
    ]
    best, second, *_ = find_candidates(readings, 16)
    assert [place.reading for place in best.places] == [2, 1]
    (best,), (second,) = best.votes, second.votes
    assert best.share == pytest.approx((1 + np.exp(0.1)) / (1 + np.exp(0.1) + np.exp(0.5)), 1e-4)
    assert best.share + second.share == pytest.approx(1, 1e-4)


@pytest.mark.parametrize(
    ("one", "other"),
    [("1.5", "15"), ("-5", "5"), ("$5", "£5"), ("5%", "5"), (".5", "5"), ("C#", "C")],
)
def test_different_numbers_are_different_answers(read, one, other):
    readings = [read(f"It is {value} now", (value, 10)) for value in (one, other)]
    assert len(next(find_candidates(readings, 16)).places) == 1


def test_a_span_never_joins_two_texts_or_two_paragraphs(read):
    for readings in ([read("a b"), read("c d")], [read("a b\n\nc d")]):
        readings[0].logits[0, 0, 1] = readings[-1].logits[0, 1, -2] = 9  # start at b, end at c
        place = next(find_candidates(readings, 16)).places[0]
        assert place.first == place.last
