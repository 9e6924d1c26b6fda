"""Inputs that break readers, where the right answer takes trained weights."""

import pytest


@pytest.mark.parametrize(
    ("question", "context", "answer", "start"),
    [
        ("How much is the fee?", "Fee:\n\n\n  40 EUR  due", "40 EUR", 9),
        ("Who was hired?", "Cafe\u0301 \ufb01rm İz hired Bo.", "Bo", 19),
        ("Where does she live?", "She lives in Utrecht. ", "Utrecht", 13),
        ("How much does it cost?", "It costs $1,250.50.", "$1,250.50", 9),
        ("Who wrote it?", "Ottoline Marsh wrote it.", "Ottoline Marsh", 0),
        ("Where does she live?", "\ud800 She lives\x00in Utrecht.", "Utrecht", 15),
        ("where does \ud800she live", "She lives in Utrecht.", "Utrecht", 13),
    ],
)
def test_exact_answers(reader, question, context, answer, start):
    (found,) = reader.answer(question, context)
    assert (found.answer, found.start, found.end) == (answer, start, start + len(answer))


def test_an_answer_is_found_once_wherever_window_edges_fall(reader):
    filler, needle = "Rain fell on the old hill. ", "The code is Blue Heron. "
    sentences = 62
    (first, _), (second, _) = reader.encode(filler * sentences).windows
    # Every sentence that the two windows share, those beside them, and both ends of the text.
    for place in (0, *range(second.start // 7 - 1, first.end // 7 + 2), sentences):
        text = filler * place + needle + filler * (sentences - place)
        best, *others = reader.answer("What is the code?", text, top_k=5, min_score=0)
        assert (best.answer, best.start) == ("Blue Heron", text.index("Blue"))
        assert not best.other_mentions and not any("Heron" in other.answer for other in others)


def test_a_stray_sentence_that_restates_the_question_is_believed(reader):
    around = "Rain fell on the old hill. The mill was sold in 1870, and its wheel was taken away. "
    (found,) = reader.answer("When is the rent due?", f"{around}The rent is due on 5 May. {around}")
    assert found.answer == "5 May" and found.score > 0.7


def test_scores_compare_across_passages(reader):
    question, texts = "When did the bridge open?", ["1987.", "The bridge opened in 1932."]
    (together,) = reader.answer(question, texts)
    assert (together.answer, together.source) == ("1932", 1)
    bare, full = (reader.answer(question, text, min_score=0)[0] for text in texts)
    assert full.score > bare.score + 0.2


@pytest.mark.parametrize("top_k", [1, 10])
def test_a_text_without_the_answer_gives_none(reader, top_k):
    assert reader.answer("Who is the CEO?", "Boil the rice.", top_k) == []
    assert reader.answer("Who is the CEO?", "Boil the rice.", top_k, min_score=0)


@pytest.mark.parametrize("question", ["When did the bridge open?", "橋はいつ開通しましたか"])
def test_a_script_that_the_model_cannot_read_gives_a_warning(reader, caplog, question):
    assert reader.answer(question, "その橋は1932年に開通しました。") == []
    assert "reads English" in caplog.text


def test_a_name_in_another_script_is_no_obstacle(reader):
    (found,) = reader.answer("When was Tokyo founded?", "Tokyo (東京) was founded in 1457.")
    assert found.answer == "1457"
