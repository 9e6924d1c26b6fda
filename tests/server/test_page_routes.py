import pytest

from slqa.server import limits

QUESTION = "Who won?"


def upload(client, name, text):
    return client.post("/page/files", params={"name": name}, content=text.encode())


def ask(client, **source):
    return client.post("/page/ask", json={"question": QUESTION, **source})


def test_the_parts_of_an_answer_make_up_its_passage(client):
    text = "😀😀 It rained. Ana 😀 won the race. Bo came last."
    answers = ask(client, text=text).json()["answers"]
    assert len(answers) == 3
    for answer in answers:
        assert "".join(answer["parts"]) == text
        assert "".join(answer["parts"][1:4]) == answer["sentence"]
        assert answer["parts"][2] == text[answer["start"] : answer["end"]]


def test_the_page_is_told_of_the_index(client):
    assert [client.get("/page/about").json()["passages"] for _ in range(20)] == [2] * 20


def test_only_the_named_files_are_read(client):
    first, _ = (
        upload(client, f"{name}.txt", f"{name} won.").json()["id"] for name in ("Ana", "Bo")
    )
    assert {answer["source"] for answer in ask(client, files=[first]).json()["answers"]} == {
        "Ana.txt"
    }
    client.delete(f"/page/files/{first}")
    assert ask(client, files=[first]).status_code == 410


def test_a_files_name_is_only_a_label(client, index_file):
    path = str(index_file.parent / "notes" / "bridge.md")
    answers = ask(client, files=[upload(client, path, "Ana won.").json()["id"]]).json()["answers"]
    assert {"".join(answer["parts"]) for answer in answers} == {"Ana won."}


def test_an_unreadable_file_gets_its_reason(client):
    assert upload(client, "a.pdf", "Ana won.").json()["error"].startswith("damaged")


def test_the_least_recently_used_files_make_room(client, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UPLOADED_CHARACTERS", 2500)
    used, idle = (upload(client, "a.txt", "Ana won.").json()["id"] for _ in range(2))
    ask(client, files=[used])
    upload(client, "b.txt", "Bo won.")
    assert [ask(client, files=[id]).status_code for id in (used, idle)] == [200, 410]
    assert upload(client, "c.txt", "Cy won. " * 400).status_code == 413


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_may_load_nothing_from_outside(client, path):
    rules = [
        rule.split() for rule in client.get(path).headers["content-security-policy"].split(";")
    ]
    assert ["default-src", "'none'"] in rules and ["frame-ancestors", "'none'"] in rules
    sources = {source for _, *some in rules for source in some if not source.startswith("'sha256-")}
    assert sources <= {"'none'", "'self'", "data:"}


@pytest.mark.parametrize("name", ["absent.js", "..%2fapp.py", "%00"])
def test_only_the_pages_own_files_are_served(client, name):
    assert client.get(f"/static/{name}").status_code == 404


def test_the_schema_lists_the_public_routes_with_examples_that_work(client):
    schema = client.get("/openapi.json").json()
    assert schema["paths"].keys() == {"/ask", "/", "/v2/rerank", "/health"}
    for path in schema["paths"].keys() - {"/health"}:
        request = schema["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        model = schema["components"]["schemas"][request["schema"]["$ref"].rpartition("/")[2]]
        assert client.post(path, json=model["examples"][0]).is_success
