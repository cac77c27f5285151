"""A real `opcat serve` process on loopback."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2

from tests.support.postgres import free_port


@contextmanager
def server_process(database_url, *flags):
    """(base URL, process)"""
    port = free_port()
    command = [sys.executable, "-m", "catalog.cli", "serve", "--port", str(port), *flags]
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
