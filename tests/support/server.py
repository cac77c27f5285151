"""Real servers on loopback."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx2
import uvicorn

from catalog.api.app import create_app
from tests.support.postgres import free_port


@contextmanager
def server_process(database_url, *flags, prelude=""):
    """(base URL, process). `prelude` is Python that the process runs first."""
    port = free_port()
    program = f"{prelude}\nfrom opcat.main import main\nmain()"
    command = [sys.executable, "-c", program, "serve", "--port", str(port), *flags]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env={**os.environ, "OPCAT_DATABASE_URL": database_url}) as child:
        try:
            _wait_until_alive(url, child)
            yield url, child
        finally:
            child.terminate()


@contextmanager
def serving(database_url, *flags):
    """The base URL."""
    with server_process(database_url, *flags) as (url, _):
        yield url


@contextmanager
def server_thread(service):
    """The base URL of a server in this process, where a test can see and steer its work."""
    config = uvicorn.Config(create_app(service), log_config=None, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            service.stopping.set()
            server.should_exit = True
            thread.join()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)


def _wait_until_alive(url, child):
    deadline = time.monotonic() + 120
    with httpx2.Client(trust_env=False) as client:
        while child.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{url}/healthz")
                return
            except httpx2.TransportError:
                time.sleep(0.05)
    raise AssertionError("the server did not start")
