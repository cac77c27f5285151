"""The tools, through the SDK's own client."""

import asyncio
import os
import signal
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from catalog.mcp.server import LONGEST_ANSWER, create_server
from catalog.query.catalog import Catalog
from tests.support import ascend
from tests.support.snapshots import function, record, snapshot
from tests.support.story import record_story

CODE = "from mindspore import ops\nops.imag(1)\n"


@pytest.fixture
def call(database):
    record_story(database)
    server = create_server(Catalog(database))

    def run(tool, error=False, **arguments):
        async def ask():
            async with Client(server) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(ask())
        (content,) = result.content
        assert result.is_error == error, content.text
        return content.text

    return run


def test_each_tool_answers_as_its_command_does(call, opcat, database):
    record(database, *ascend.cann(), ascend.op_plugin())
    error = "AttributeError: module 'mindspore.ops' has no attribute 'imag'"
    cases = [
        ("when", {"op": "EmptyLike", "name": "pin_memory"}, ["EmptyLike", "pin_memory"]),
        ("show", {"op": "ops.pad", "release": "2.7.0"}, ["ops.pad", "--release", "2.7.0"]),
        ("search", {"text": "concat"}, ["concat"]),
        ("explain", {"text": error}, [error]),
        ("changelog", {"project": "mindspore", "to": "2.8.0"}, ["mindspore", "2.7.1", "2.8.0"]),
        ("stack", {"op": "npu_level"}, ["npu_level"]),
    ]
    for tool, arguments, words in cases:
        assert f"{call(tool, **arguments)}\n" == opcat(tool, *words).stdout


def test_check_takes_the_code_itself(call):
    for release in ("2.7.0", ["mindspore==2.7.0"]):
        assert call("check", code=CODE, release=release).startswith("code.py:2:1: breaking: ")
    assert "mindspore>=2.8.0" in call("check", code=CODE)


def test_a_failure_is_a_message_for_the_assistant(call):
    assert "did you mean mindspore.ops.imag" in call("when", error=True, op="mindspore.ops.imog")
    assert "it has 2.7.0, 2.7.1, 2.8.0" in call("show", error=True, op="ops.pad", release="9")
    assert "the limit is 200,000" in call("check", error=True, code="#" * 200_001)


def test_a_long_answer_is_cut_and_says_so(call, database):
    ops = [function(f"demo.m{n}.f{n}", f"a{n}") for n in range(400)]
    record(database, snapshot("1", *ops), snapshot("2", function("demo.kept")))
    answer = call("changelog", project="demo", to="2", **{"from": "1"})
    assert len(answer) < LONGEST_ANSWER + 100
    assert "lines left out" in answer and "not behaviour" in answer


def test_the_command_serves_read_only_tools_on_standard_streams(database, database_url):
    record_story(database)
    environment = {"OPCAT_DATABASE_URL": database_url}
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "opcat", "mcp"], env=environment
    )

    async def ask():
        async with Client(command) as client:
            return await client.list_tools(), await client.call_tool("when", {"op": "ops.imag"})

    listed, answer = asyncio.run(ask())
    assert {each.name for each in listed.tools if each.annotations.read_only_hint} == {
        *("when", "show", "search", "explain", "check", "changelog", "stack")
    }
    assert "Pin mindspore>=2.8.0" in answer.content[0].text


def test_sigterm_ends_it_while_its_input_is_open(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "opcat", "mcp"],
        env={**os.environ, "OPCAT_DATABASE_URL": f"sqlite:///{tmp_path}/catalog.db"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert '"id":1' in server.stdout.readline()
        server.terminate()
        assert server.wait(60) == -signal.SIGTERM


def test_without_the_sdk_the_command_names_the_extra(opcat, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "pip install '.[mcp]'" in opcat("mcp", status=2).stderr
