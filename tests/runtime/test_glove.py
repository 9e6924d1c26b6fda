import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from slqa.errors import ModelError
from slqa.runtime import glove_text
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import with_hashes
from slqa.text.words import split_words

LINES = "1990 0.5 -1.25 3\napple 1 2e-3 3\nApple 4 5 6\n. . . 7 8 9\ncafé 0.25 0 1\napple 9 9 9\n"
TEXT = "Apple APPLE apple zzqx 1990 Café ."
EXPECTED = np.float32(
    [[4, 5, 6], [1, 2e-3, 3], [1, 2e-3, 3], [0, 0, 0], [0.5, -1.25, 3], [0.25, 0, 1], [0, 0, 0]]
)


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.txt", text)
    return data.getvalue()


def look_up(path, text=TEXT):
    model = LanguageModel(LanguageModelSettings(vectors=str(path)), 1)
    return model.word_vectors(model.split(split_words(text)))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "glove.txt").write_text(LINES, "utf-8")
    return tmp_path / "glove.txt"


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.rstrip().encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        ("6 3\n" + LINES.replace("\n", " \n")).encode(),
        LINES.replace(" ", "\t").encode(),
        LINES.replace(" ", "  ").encode(),
        LINES.replace(". . .", ".\xa0.\x85.").encode(),
        ("at name@domain.com 1 1 1\n" + LINES).encode(),
        gzip.compress(LINES.encode(), mtime=0),
        zipped(only=LINES),
        LINES.encode() + b"\x1a",
    ],
    ids=range(11),
)
def test_a_word_is_found_as_written_and_then_in_lower_case(file, data, monkeypatch):
    monkeypatch.setattr(glove_text, "_ROWS_A_BLOCK", 4)
    file.write_bytes(data)
    np.testing.assert_array_equal(look_up(file), EXPECTED)


def test_one_file_of_a_zip_is_chosen_by_its_path(tmp_path):
    (tmp_path / "6B.zip").write_bytes(zipped(narrow="apple 1 2\n", wide=LINES))
    assert look_up(tmp_path / "6B.zip" / "narrow.txt", "apple").tolist() == [[1, 2]]
    np.testing.assert_array_equal(look_up(tmp_path / "6B.zip" / "wide.txt"), EXPECTED)
    with pytest.raises(ModelError, match=r"holds 2 files \(narrow.txt, wide.txt\); name one"):
        look_up(tmp_path / "6B.zip")


WORDS = st.text(st.characters(categories=["L", "P", "S", "M"], max_codepoint=0xFEFE), min_size=1)
NUMBERS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(WORDS, st.tuples(NUMBERS, NUMBERS)), min_size=1))
def test_what_is_written_is_read(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "made-vectors.txt"
    path.write_text("".join(f"{word} {x} {y}\n" for word, (x, y) in rows), "utf-8")
    ((words, vectors),) = glove_text.read_vectors(path)
    assert list(zip(words, map(tuple, vectors.tolist()), strict=True)) == rows


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "holds no word vectors"),
        (b"word,0.1,0.2\n", "line 1 does not end in numbers"),
        (b"a 0.1 0.2\n\nb 0.1", "line 3 has 1 numbers where 2 are expected"),
        (b"a 0.1 0.2\nb 0.1 0.2 0.3\n", "line 2 has 3 numbers where 2 are expected"),
        (b"a 0.1 0.2\nb 0,1 0,2\n", "line 2 has a value that is not a number"),
        (b"a 0.1 0.2\nb nan 0.2\n", "line 2 has a value that is not a number"),
        (b"2 8\na " + bytes(range(32)), "is not text"),
        (gzip.compress(LINES.encode())[:-12], "cut short"),
        (zipped(only=LINES)[:-30], "cut short"),
        (zipped(only=LINES).replace(b"only.txt", b"\0nly.txt"), "damaged"),
        (b"1 " + b"9" * 5000 + b"x", "line 1 does not end in numbers"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_line(file, data, message):
    file.write_bytes(data)
    with pytest.raises(ModelError, match=f"glove.txt.*{message}"):
        look_up(file)


def test_a_header_that_promises_more_words_is_a_warning(file, caplog):
    file.write_text("400000 3\n" + LINES, "utf-8")
    np.testing.assert_array_equal(look_up(file), EXPECTED)
    assert "has 6 words, though its first line says 400000" in caplog.text


def test_vectors_alone_have_no_states(file):
    model = LanguageModel(LanguageModelSettings(vectors=str(file)), 1)
    vectors, states = model.read(model.split(split_words(TEXT)).of_words(1, 5))
    assert model.shape == (3, 0, 0) and states.shape == (0, 4, 0)
    np.testing.assert_array_equal(vectors, EXPECTED[1:5])
    assert model.read(model.split(split_words("")))[0].shape == (0, 3)


def test_vectors_take_the_place_of_a_transformers_embeddings(file, tiny_language_model):
    alone = LanguageModel(tiny_language_model, 1)
    paired = LanguageModel(replace(tiny_language_model, vectors=str(file)), 1)
    words = split_words(TEXT)
    vectors, states = paired.read(paired.split(words).of_words(1, 6))
    np.testing.assert_array_equal(vectors, EXPECTED[1:6])
    np.testing.assert_array_equal(states, alone.read(alone.split(words).of_words(1, 6))[1])
    assert paired.shape == (3, *alone.shape[1:]) and paired.key != alone.key


def test_the_file_is_needed_only_to_fill_the_cache(file, tmp_path, monkeypatch):
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path))
    settings = with_hashes(LanguageModelSettings(vectors=str(file)))
    table = tmp_path / "vectors" / LanguageModel(settings, 1).key / "table.bin"
    table.write_bytes(b"torn")
    np.testing.assert_array_equal(look_up(file), EXPECTED)

    file.write_text("apple 0 0 1\n")
    model = LanguageModel(settings, 1)
    np.testing.assert_array_equal(model.word_vectors(model.split(split_words(TEXT))), EXPECTED)
    monkeypatch.setenv("SLQA_CACHE", str(tmp_path / "empty"))
    with pytest.raises(ModelError, match="SHA-256 differs"):
        LanguageModel(settings, 1)
    file.unlink()
    with pytest.raises(ModelError, match=r"glove\.txt is missing; put it back"):
        LanguageModel(settings, 1)


def test_the_published_rows(data):
    path = data / "glove" / "glove.6B.100d.sample.txt.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    rows = {word: numbers for word, *numbers in map(str.split, lines)}
    expected = np.float32([rows[word] for word in ("the", "u.s.", "president", "'s", "$")])
    np.testing.assert_array_equal(look_up(path, "The U.S. President’s $"), expected)
