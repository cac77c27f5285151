"""What only a process of its own can show: its memory, and its end."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait

import httpx2
import psutil
import pytest

from tests.faults.processes import ask, client
from tests.support.server import eventually, server_process
from tests.support.story import record_story

SEARCH = """
import time
from catalog.cli import serve
from catalog.runtime.pacing import paced
from catalog.query.view import View
serve._GRACE_SECONDS = 0.2
View.search = lambda *_: %s
"""


def test_sigterm_turns_endless_work_away_and_exits_cleanly(database_url):
    deaf = SEARCH % "time.sleep(3600)"
    with (
        server_process(database_url, prelude=deaf) as (url, process),
        client(url) as http,
        ThreadPoolExecutor() as pool,
    ):
        request = pool.submit(
            http.get, "/graphql", params={"query": '{search(text:"x"){totalCount}}'}
        )
        eventually(lambda: "opcat_running 1.0" in http.get("/metrics").text)
        process.terminate()
        assert request.result().status_code == 503
        assert process.wait(60) == 0


def test_a_request_that_would_pass_the_memory_limit_gets_503_and_the_server_goes_on(database_url):
    greedy = SEARCH % "[[n] for n in paced(range(10_000_000))]"
    with (
        server_process(database_url, "--max-memory", "300", prelude=greedy) as (url, process),
        client(url) as http,
        ThreadPoolExecutor() as pool,
    ):
        request = pool.submit(
            http.get, "/graphql", params={"query": '{search(text:"x"){totalCount}}'}
        )
        most = 0
        while not request.done():
            most = max(most, psutil.Process(process.pid).memory_info().rss)
            wait([request], 0.01)
        assert (request.result().status_code, "memory" in request.result().text) == (503, True)
        assert 200e6 < most < 300e6
        large = {"query": "{__typename}", "variables": {"text": " " * 100_000}}
        assert http.post("/graphql", json=large).status_code == 200


def test_long_arguments_cannot_fill_the_server_for_good(database, database_url):
    record_story(database)
    query = 'query($v:String!){project(name:"mindspore"){release(version:$v){version}}}'
    with server_process(database_url, "--max-memory", "300") as (url, _), client(url) as http:
        for number in range(200):
            body = {"query": query, "variables": {"v": f"{number}{'X' * 900_000}"}}
            assert http.post("/graphql", json=body).status_code == 200


def test_endless_headers_are_cut_off(database_url):
    with server_process(database_url) as (url, _):
        with (
            socket.create_connection(("127.0.0.1", httpx2.URL(url).port)) as connection,
            pytest.raises(ConnectionError),
        ):
            connection.sendall(b"GET / HTTP/1.1\r\nCookie: " + b"x" * 30_000_000)
        assert ask(url, "{__typename}")


def test_headers_that_never_end_are_given_up_but_a_quiet_stream_is_not(database_url):
    impatient = "from catalog.api.load import heads; heads._MOST_SECONDS = 1"
    subscribe = (
        b"GET /graphql?query=subscription{events{cursor}} HTTP/1.1\r\n"
        b"Host: localhost\r\nAccept: text/event-stream\r\n\r\n"
    )
    with server_process(database_url, prelude=impatient) as (url, _), client(url) as http:
        address = "127.0.0.1", httpx2.URL(url).port
        with socket.create_connection(address) as subscriber:
            subscriber.sendall(subscribe)
            for start in (b"", b"GET / HTTP/1.1\r\nHost: op"):
                with socket.create_connection(address, timeout=60) as visitor:
                    visitor.sendall(start)
                    assert visitor.recv(1) == b""
            eventually(lambda: "opcat_subscribers 1.0" in http.get("/metrics").text)
