"""A running server, and a client light enough not to be what is measured."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from benchmarks.processes import OPCAT, environment

WHEN = """query($op: String!, $parameter: String!) { op(name: $op) {
  parameter(name: $parameter) { addedIn { version } lastAbsentIn { version } specifier } } }"""
CHANGELOG = """query($to: String!) { project(name: "mindspore") { changelog(to: $to) } }"""


class Client:
    """One keep-alive connection, one request at a time."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._replies = self._socket.makefile("rb")

    def seconds(self, query: str, variables: Sequence[dict[str, Any]]) -> float:
        """The mean time of the query over each set of variables."""
        bodies = [json.dumps({"query": query, "variables": each}).encode() for each in variables]
        head = b"POST /graphql HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        requests = [head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies]
        began = time.perf_counter()
        for request in requests:
            self._socket.sendall(request)
            reply = self._reply()
            if b'"errors":' in reply:
                raise SystemExit(f"the server refused a query: {reply[:500]!r}")
        return (time.perf_counter() - began) / len(requests)

    def page_seconds(self, address: str) -> float:
        began = time.perf_counter()
        self._socket.sendall(f"GET {address} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        if b" 200 " not in (status := self._replies.readline()):
            raise SystemExit(f"the server refused {address}: {status!r}")
        self._reply()
        return time.perf_counter() - began

    def _reply(self) -> bytes:
        length = 0
        while line := self._replies.readline().strip().lower():
            if line.startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        return self._replies.read(length)


@contextmanager
def serving(database_url: str, *options: str, program: str = OPCAT) -> Iterator[Client]:
    command = [program, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, env=environment(database_url), stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stderr
            address = server.stderr.readline().split()[-1]
            client = Client(int(address.rpartition(":")[2].partition("/")[0]))
            client.seconds("{head{position}}", [{}] * 50)
            yield client
        finally:
            server.terminate()
