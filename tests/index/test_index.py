"""`Index` as a user meets it, with the shipped reader."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from slqa import Index, InputError, Reader, extract_text
from slqa.index.kept import KeptEncodings
from slqa.reading.engine import Engine
from tiny_models import write_reader

EXAMPLES = Path(__file__).parents[2] / "examples" / "apollo"


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text, "utf-8")
    return folder


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The texts that go through the language model, starting from an empty cache."""
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "cache"))
    texts, encode = [], Engine.encode
    monkeypatch.setattr(Engine, "encode", lambda e, text: texts.append(text) or encode(e, text))
    return texts


@pytest.mark.parametrize(
    ("question", "part", "name", "page"),
    [
        ("Who did Jack Swigert replace?", "Mattingly", "apollo-13.pdf", 1),
        ("Where was orange soil discovered?", "Shorty", "apollo-17.docx", None),
        ("How many people watched Armstrong on television?", "650 million", "apollo-11.md", None),
    ],
)
def test_answers_quote_their_files(reader, question, part, name, page):
    with Index.open(None, reader) as index:
        index.add(EXAMPLES)
        (answer,) = index.ask(question)
    assert part in answer.answer and (Path(answer.source).name, answer.page) == (name, page)
    text = extract_text(answer.source)
    assert text[answer.start : answer.end] == answer.answer
    assert text.startswith(answer.sentence, answer.sentence_start)


def test_a_question_about_one_product_is_not_answered_from_anothers_manual(reader, tmp_path):
    battery = "The battery lasts {} hours on a full charge."
    manuals = {"X200": battery.format(9), "X300": battery.format(14), "X400": "It is blue."}
    with Index.open(None, reader) as index:
        index.add(write(tmp_path, **manuals))

        def ask(model):
            found = index.ask(f"How long does the battery of the {model} last?", top_k=5)
            return [(Path(answer.source).stem, answer.answer.split()[0]) for answer in found]

        assert ask("X200") == ask("x-200") == [("X200", "9")]
        assert ask("X300") == [("X300", "14")]
        assert ask("X400") == ask("X900") == []


def test_mentions_are_merged_and_keep_their_sources(reader, tmp_path):
    write(tmp_path, a="The bridge opened in 1932.", b="Intro.\n\nIn 1932 the bridge was opened.")
    with Index.open(None, reader) as index:
        index.add(tmp_path)
        (answer,) = index.ask("When did the bridge open?", top_k=3)
    places = {(Path(m.source).name, m.line, m.answer) for m in (answer, *answer.other_mentions)}
    assert places == {("a.md", 1, "1932"), ("b.md", 3, "1932")}


def test_a_mention_in_two_overlapping_passages_counts_once(reader, tmp_path):
    filler = "Rain fell on the old hill all through the night. "
    with Index.open(None, reader) as index:
        for before in range(18, 22):
            index.add(write(tmp_path, a=f"{filler * before}The code is Blue Heron. {filler * 20}"))
            (answer,) = index.ask("What is the code?")
            assert (answer.answer, answer.other_mentions) == ("Blue Heron", ())


def test_a_short_file_is_read_though_it_shares_no_word_with_the_question(tiny_reader, tmp_path):
    with Index.open(None, tiny_reader) as index:
        assert index.ask("Who wrote it?", min_score=0) == []
        index.add(write(tmp_path, a="Ottoline Marsh, author.", b="Other text."))
        assert index.search("Who wrote this?") == []
        (answer,) = index.ask("Who wrote this?", min_score=0, within=tmp_path / "b.md")
        assert Path(answer.source).name == "b.md"


def test_encodings_are_made_when_needed_and_kept(tiny_reader, tmp_path, encoded):
    folder = write(tmp_path / "notes", **{f"n{n}": f"Owl number {n} sleeps." for n in range(9)})
    with Index.open(tmp_path / "i.slqa", tiny_reader) as index:
        index.add(folder)
        assert not encoded
        first = index.ask("Which owl sleeps?", 3, 0)
        needed = len(encoded)
    with Index.open(tmp_path / "i.slqa", tiny_reader) as index:
        assert index.ask("Which owl sleeps?", 3, 0) == first and len(encoded) == needed < 9
        assert (index.precompute(), index.precompute(), len(encoded)) == (9 - needed, 0, 9)


def test_kept_encodings_belong_to_one_model(tiny_reader, tiny_language_model, tmp_path, encoded):
    other = Reader.load(write_reader(tmp_path / "other", tiny_language_model, seed=1))
    for reader in (tiny_reader, other):
        with Index.open(tmp_path / "i.slqa", reader) as index:
            index.add(write(tmp_path / "notes", a="An owl sleeps."))
            assert index.precompute() == 1


def test_precomputing_stops_at_the_cap(tiny_reader, tmp_path, encoded, monkeypatch, caplog):
    monkeypatch.setenv("SLQA_ENCODINGS_GB", "0.000001")
    with Index.open(tmp_path / "i.slqa", tiny_reader) as index:
        index.add(write(tmp_path / "notes", **{f"n{n}": f"Owl {n}." for n in range(40)}))
        assert index.precompute() < 40 and "Raise SLQA_ENCODINGS_GB" in caplog.text


def test_an_index_in_memory_leaves_no_encoding_on_disk(tiny_reader, tmp_path, encoded):
    with Index.open(None, tiny_reader) as index:
        index.add(write(tmp_path / "notes", a="An owl sleeps."))
        assert index.ask("Who sleeps?", min_score=0)
    assert encoded and not KeptEncodings().path.exists()


def test_threads_get_the_serial_answers(tiny_reader, tmp_path):
    questions = [f'Who opened the café {n}? (AND "when' for n in range(24)]
    with Index.open(tmp_path / "i.slqa", tiny_reader) as index, ThreadPoolExecutor(8) as pool:
        index.add(write(tmp_path / "n", **{f"n{n}": f"Bo opened café {n}." for n in range(24)}))
        together = list(pool.map(lambda question: index.ask(question, 2, 0), questions))
        assert all(together) and together == [index.ask(q, 2, 0) for q in questions]


def test_a_models_name_is_not_a_reader():
    with pytest.raises(InputError, match=r"what Reader\.load returns"):
        Index.open(None, "reader")


def test_answers_from_overlapping_passages_do_not_overlap(tiny_reader, tmp_path):
    with Index.open(None, tiny_reader) as index:
        index.add(
            write(tmp_path, a=" ".join(f"Owl {n} sleeps in an old oak tree." for n in range(60)))
        )
        assert (index.precompute(), index.precompute()) == (len(index), 0)
        answers = index.ask("Which owl sleeps?", 200, 0)
    covered = [n for a in answers for m in (a, *a.other_mentions) for n in range(m.start, m.end)]
    assert len(covered) == len(set(covered)) > 1000


def test_a_name_in_a_documents_opening_counts_for_all_its_passages(tmp_path):
    lease = "The tenant is {}.\n\n# Rent\n\nIt is high.\n\n# Notice\n\nGive a month of notice."
    people = [
        f"{given} {family}"
        for given in ("Ada", "Bo", "Cy", "Di")
        for family in ("Elm", "Fir", "Oak", "Yew")
    ]
    with Index.open(None) as index:
        index.add(write(tmp_path, **{str(n): lease.format(name) for n, name in enumerate(people)}))
        found = index.search("How much notice must Bo Oak give?", 2)
    assert {Path(near.source).stem for near in found} == {str(people.index("Bo Oak"))}
    assert any("a month" in near.text for near in found)


def test_a_code_that_a_document_spells_out_does_not_bar_it(tiny_reader, tmp_path):
    with Index.open(None, tiny_reader) as index:
        index.add(write(tmp_path, report="Total revenue in the third quarter was 5 million euros."))
        inquiry = index.inquire("What was the total revenue in Q3?")
    assert not inquiry.evidence(next(inquiry.candidates()))[0].wrong_code


def test_a_passage_is_read_under_its_title_which_is_not_quoted(tiny_reader, tmp_path, encoded):
    with Index.open(None, tiny_reader) as index:
        index.add(write(tmp_path / "n", a="# Owl atlas\n\nPreface.\n\n## Sleep\n\nIt naps by day."))
        answers = index.ask("When does it nap?", 50, 0)
    assert any(text.startswith("Owl atlas\n\n") and text.endswith("by day.") for text in encoded)
    text = extract_text(tmp_path / "n" / "a.md")
    mentions = [mention for answer in answers for mention in (answer, *answer.other_mentions)]
    assert all(text[m.start : m.end] == m.answer for m in mentions)
    assert all(text.startswith(m.sentence, m.sentence_start) for m in mentions)
    assert any(m.line == 7 for m in mentions)


@pytest.mark.parametrize(
    ("name", "namesake"), [("Ada Oak", True), ("Ada Elm", False), ("Mrs Elm", False)]
)
def test_half_of_a_full_name_is_someone_else(tiny_reader, tmp_path, name, namesake):
    lease = "The tenant is {}. The rent is high."
    with Index.open(None, tiny_reader) as index:
        index.add(write(tmp_path, a=lease.format("Ada Elm"), b=lease.format("Bo Oak")))
        inquiry = index.inquire(f"What rent does {name} pay?")
    assert inquiry.evidence(next(inquiry.candidates()))[0].namesake == namesake
