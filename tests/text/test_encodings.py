import gzip
import io
import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slqa.text.encodings import decode, decode_stream, looks_binary

LINE = "Café costs £5 – naïve\r\nsecond\rthird\n"
RUSSIAN = "Арендная плата вносится первого числа каждого месяца. Договор действует один год.\n"
JAPANESE = "家賃は毎月一日に支払います。この契約は一年間有効で、更新することができます。\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def streamed(data):
    return decode_stream(io.BytesIO(data)).read()


@pytest.fixture(params=[decode, streamed])
def read(request):
    return request.param


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", [LINE, RUSSIAN, "Hi", "Ana won 😀 twice, in Oslo."])
def test_unicode_with_or_without_a_mark(read, text, mark, encoding):
    data = (mark + text).encode(encoding)
    assert read(data) == text
    assert not looks_binary(data)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", LINE),
        ("cp1252", "é"),
        ("cp1252", "«\xa0Il a été créé\xa0», dit-elle… à côté de l’œuvre."),
        ("cp1252", "„Größe“ und „Fuß“ – 20 m², 5 €, ±3 °C, ½ Maß"),
        ("cp1252", "¿Dónde está la estação? Informações: São João. Blåbærsyltetøy."),
        ("cp1252", "Þetta er íslenskur texti og það er gaman að lesa hann með þér í dag."),
        ("cp1251", RUSSIAN),
        ("cp1251", "Привет, как дела?"),
        ("koi8-r", RUSSIAN),
        ("shift-jis", JAPANESE),
        ("euc-jp", JAPANESE),
        ("gbk", "租金应在每个月的第一天支付。本合同的有效期为一年，到期以后可以续签。\n"),
        ("cp949", "임대료는 매월 첫째 날에 지불해야 합니다. 이 계약은 일 년 동안 유효합니다.\n"),
        ("cp1253", "Το ενοίκιο καταβάλλεται την πρώτη ημέρα κάθε μήνα και ισχύει για ένα έτος."),
        (
            "cp1250",
            "Czynsz należy płacić pierwszego dnia każdego miesiąca, a umowa może być dłuższa.",
        ),
        (
            "cp1254",
            "Kira her ayın ilk günü ödenir ve bu sözleşme bir yıl boyunca geçerli olacaktır.",
        ),
    ],
)
def test_legacy_encodings(read, encoding, text):
    assert read(text.encode(encoding)) == text
    assert not looks_binary(text.encode(encoding))


def test_a_stray_byte_leaves_the_rest_utf8(read):
    assert (
        read("Café – ".encode() + b"it\x92s \x81" + "naïve".encode()) == "Café – it’s \ufffdnaïve"
    )


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", LINE), ("shift-jis", JAPANESE * 2000)], ids=[1, 2]
)
def test_the_encoding_may_show_only_after_a_megabyte(read, encoding, text):
    text = "plain line\n" * 95_321 + text
    assert read(text.encode(encoding)) == text


def test_a_truncated_file_keeps_what_it_has(read):
    assert read("Oslo".encode("utf-16")[:-1]) == "Osl\ufffd"


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
def test_utf8_is_never_second_guessed(text):
    assert decode(text.encode()) == text


@given(st.binary(min_size=4))
def test_any_bytes_decode_and_a_stream_agrees(data):
    assert decode(data) == streamed(data)


@pytest.mark.parametrize(
    "data",
    [
        random.Random(0).randbytes(4000),
        gzip.compress(LINE.encode()),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01",
        bytes(100),
        struct.pack("<200h", *range(200)),
        struct.pack("<200i", *range(200)),
    ],
    ids=["noise", "gzip", "png", "zeros", "shorts", "ints"],
)
def test_binary(data):
    assert looks_binary(data)


@pytest.mark.parametrize(
    "data", [b"", b"one\0two", b"\x1b[1mbold\x1b[0m\tpage\x0c\x1a", b"padded text" + bytes(500)]
)
def test_text_with_control_characters(data):
    assert not looks_binary(data)
    assert decode(data) == data.decode()
