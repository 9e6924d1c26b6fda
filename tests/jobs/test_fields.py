import pytest

from slqa.errors import InputError
from slqa.jobs.fields import Field, read_fields


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'rent = "Café rent?"\n[due]\nquestion = "When?"\nmin_score = 0.5',
        '[fields]\r\nrent = "Café rent?"\r\ndue = {question = "When?", min_score = 0.5}',
        '[fields.rent]\nquestion = "Café rent?"\n[fields.due]\nquestion = "When?"\nmin_score = 0.5',
    ],
)
def test_every_layout_gives_the_same_fields(tmp_path, text, encoding):
    path = tmp_path / "fields.toml"
    path.write_bytes(text.encode(encoding))
    assert read_fields(path) == [Field("rent", "Café rent?"), Field("due", "When?", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no fields"),
        ("rent = How much?", "not valid TOML.*line 1"),
        ("rent = “How much?”", "line 1.*straight quotes"),
        ('a = "Who?"\rrent\xa0= "How much?"', "line 2.*no-break space"),
        ('rent = "Is it “due”?" now', "write each as name"),
        ("rent = 5", "'rent' has no question"),
        ('rent = " "', "'rent' has no question"),
        ('"" = "Who?"', "empty name"),
        ('[rent]\nquestoin = "How much?"', "'questoin'"),
        ('[rent]\nquestion = "How much?"\nmin_score = 50', "from 0 to 1"),
        ('[rent]\nquestion = "How much?"\nmin_score = nan', "from 0 to 1"),
        ('[rent]\nquestion = "How much?"\nmin_score = true', "from 0 to 1"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    path = tmp_path / "fields.toml"
    path.write_bytes(text.encode())
    with pytest.raises(InputError, match=rf"fields\.toml.*{message}"):
        read_fields(path)
