from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.datasets.example import Example
from slqa.training.distractors import as_statement
from slqa.training.variation import vary

NAMES = ["Ana Diaz", "Bo Lind", "Cy Webb", "Di Moss", "Ed Shaw", "Flo Park", "Gus Hale"]
TOWNS = ["Oslo", "St. Malo", "Lima", "Kyiv", "Bern"]


def examples(count):
    rows = []
    for n in range(count):
        name, town, year = NAMES[n % 7], TOWNS[n % 5], str(1900 + n)
        context = f"{name} moved to {town}. It rained. That was in {year}"
        asked = {
            f"Where did {name} move?": town,
            f"When did {name} move?": year,
            f"Who moved to {town}?": name,
        }
        for question, answer in asked.items():
            span = context.index(answer), context.index(answer) + len(answer)
            labels = {"answers": (answer,), "spans": (span,), "document": "Caf%C3%A9_life"}
            rows.append(Example(id=str(len(rows)), question=question, context=context, **labels))
    return rows


@given(st.integers(1, 30), st.floats(0, 1), st.floats(0, 1))
def test_answers_keep_their_words_and_questions_share_their_passage(count, titled, distracted):
    varied = vary(examples(count), titled, distracted)
    assert [row.id for row in varied] == [row.id for row in examples(count)]
    assert all(row.context[slice(*row.spans[0])] == row.answers[0] for row in varied)
    assert len({row.context for row in varied}) == count


@given(st.integers(10, 30), st.floats(0, 1), st.floats(0, 1))
def test_planted_answers_add_questions_whose_spans_are_right(count, titled, distracted):
    rows = [replace(row, document=row.context[:2]) for row in examples(count)]
    varied = vary(rows, titled, distracted, planted=1)
    assert len(rows) + count / 2 < len(varied) <= len(rows) + 2 * count
    assert all(row.context[slice(*row.spans[0])] == row.answers[0] for row in varied)
    assert len({row.context for row in varied}) == count


def test_a_title_goes_above_its_passage():
    assert all(row.context.startswith("Café life\n\n") for row in vary(examples(20), 1, 1))


def test_distractors_go_anywhere():
    pairs = list(zip(examples(60), vary(examples(60), 0, 1), strict=True))[::3]
    changed = [(old.context, new.context) for old, new in pairs if old.context != new.context]
    assert len(changed) > 50
    assert any(not new.startswith(old[:20]) for old, new in changed)
    assert any(not new.endswith(old[-16:]) for old, new in changed)
    assert any(old not in new for old, new in changed)


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Who wrote the book?", "X wrote the book."),
        ("What is the capital of Peru?", "The capital of Peru is X."),
        ("When was the mill closed?", "The mill was closed in X."),
        ("How many ships did the king send?", "The king send X ships."),
        ("The treaty was signed by whom?", "The treaty was signed by X."),
        ("Name the river.", None),
    ],
)
def test_a_question_becomes_a_statement(question, statement):
    assert as_statement(question, "X") == statement
