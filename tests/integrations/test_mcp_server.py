import asyncio
import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest
from mcp import Client, StdioServerParameters

from made_indexes import made_document, write_files
from slqa import Index
from slqa.integrations.mcp_server import make_server

WHO = "Who designed the bridge?"
FILES = {
    "bridge.txt": "The café opened in 1932.\nThe bridge was designed by John Bradfield.",
    "rice.txt": "Boil the rice. Let it stand for ten minutes.",
}


@pytest.fixture
def index_file(tmp_path):
    write_files(tmp_path / "notes", FILES)
    with Index.open(tmp_path / "notes.slqa") as index:
        index.add(tmp_path / "notes")
    return tmp_path / "notes.slqa"


@pytest.fixture
def index(index_file, tiny_reader):
    with Index.open(index_file, tiny_reader) as opened:
        yield opened


def call(index, tool, **arguments):
    async def session():
        async with Client(make_server(index)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


def test_the_real_client_asks_over_standard_input_and_output(index_file):
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "slqa", "mcp", "--index", index_file.name],
        env=dict(os.environ),
        cwd=index_file.parent,
    )

    async def session():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            refused = await client.call_tool("ask", {"question": " "})
            together = await asyncio.gather(
                client.call_tool("ask", {"question": WHO}),
                client.call_tool("search", {"query": 'café (AND "'}),
            )
            return tools, refused, *together

    before = index_file.read_bytes()
    tools, refused, asked, searched = asyncio.run(session())
    assert [tool.name for tool in tools] == ["ask", "search"]
    assert all(t.description and t.output_schema and t.annotations.read_only_hint for t in tools)
    assert "may not hold" in tools[0].output_schema["properties"]["nearest"]["description"]
    assert refused.is_error and refused.content[0].text.endswith("the question is empty")
    best = asked.structured_content["answers"][0]
    source = str(index_file.parent.resolve() / "notes" / "bridge.txt")
    assert (best["answer"], best["source"], best["line"]) == ("John Bradfield", source, 2)
    assert FILES["bridge.txt"][best["start"] : best["end"]] == best["answer"]
    assert json.loads(asked.content[0].text) == asked.structured_content
    (passage,) = searched.structured_content["passages"]
    assert (passage["text"], passage["source"]) == (FILES["bridge.txt"], source)
    assert index_file.read_bytes() == before


def test_only_the_protocol_reaches_standard_output(index_file, tiny_model):
    """With an older client's handshake, a warning, and pipes that are not set up for UTF-8."""
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    asking = {"name": "ask", "arguments": {"question": "誰が橋を設計しましたか"}}
    with subprocess.Popen(
        [sys.executable, "-m", "slqa", "mcp", "--index", "~/notes.slqa", "--model", tiny_model],
        env=os.environ
        | dict.fromkeys(("HOME", "USERPROFILE"), str(index_file.parent))
        | {"PYTHONIOENCODING": "ascii"},
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    ) as server:

        def send(**message):
            line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
            server.stdin.write(line.encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "slqa"
        send(method="notifications/initialized")
        result = send(id=2, method="tools/call", params=asking)["structuredContent"]
        out, err = server.communicate()
    assert result["question"] == asking["arguments"]["question"]
    assert (server.returncode, out) == (0, b"")
    assert err.decode().count("This model reads English") == 1


def test_answers_are_those_of_the_index(index):
    result = call(index, "ask", question=WHO, top_k=2, min_score=0).structured_content
    expected = json.loads(json.dumps([asdict(answer) for answer in index.ask(WHO, 2, 0)]))
    assert result == {"question": WHO, "answers": expected, "nearest": [], "note": None}


def test_with_no_answer_the_nearest_passages_are_labelled(index):
    result = call(index, "ask", question="How is rice cooked?", min_score=1).structured_content
    assert result["answers"] == [] and "only share words" in result["note"]
    assert [passage["text"] for passage in result["nearest"]] == [FILES["rice.txt"]]
    result = call(index, "ask", question="Zebras?", min_score=1).structured_content
    assert result["nearest"] == [] and "no passage" in result["note"]


def test_what_is_indexed_meanwhile_is_found(index, index_file):
    assert call(index, "search", query="otters").structured_content == {"passages": []}
    write_files(index_file.parent, {"notes/otters.txt": "Otters sleep afloat."})
    with Index.open(index_file) as other:
        other.add(index_file.parent / "notes")
    (passage,) = call(index, "search", query="otters").structured_content["passages"]
    assert passage["text"] == "Otters sleep afloat."


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("ask", {}, "question"),
        ("ask", {"question": "why " * 400}, "limit of 256 word pieces"),
        ("ask", {"question": WHO, "min_score": 2}, "min_score"),
        ("search", {"query": "rice", "top_k": 21}, "less than or equal to 20"),
        ("search", {"query": "rice " * 401}, "at most 2000 characters"),
    ],
)
def test_bad_arguments_come_back_as_tool_errors(index, tool, arguments, message):
    result = call(index, tool, **arguments)
    assert result.is_error and message in result.content[0].text


def test_a_lone_surrogate_is_replaced_in_place(index):
    index.add_document("caf\udce9.txt", made_document("Otters \ud83d sleep."))
    (passage,) = call(index, "search", query="otters").structured_content["passages"]
    assert passage["text"] == "Otters \ufffd sleep." and passage["source"].endswith("caf\ufffd.txt")
    asked = call(index, "ask", question="What do otters do?", top_k=20, min_score=0)
    assert "Otters \ufffd sleep." in asked.content[0].text


def test_what_is_missing_is_one_line_at_the_start(slqa, index_file):
    missing = index_file.with_name("other.slqa")
    for arguments, cause in (
        (["--index", missing], "no such index"),
        (["--index", index_file, "--model", "absent"], "neither a folder nor a shipped model"),
    ):
        code, out, err = slqa("mcp", *arguments)
        assert (code, out, err.count("\n")) == (2, "", 1) and cause in err
    assert not missing.exists()
