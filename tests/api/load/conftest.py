import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import quote

import httpx2
import pytest

from catalog.api.context import Service
from catalog.api.limits import Limits
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.runtime.pacing import pace
from tests.support.server import server_thread
from tests.support.story import record_story


class Toil:
    """Makes every search compute until it is told to finish."""

    def __init__(self, monkeypatch):
        self.finish = threading.Event()
        self.threads = set()
        self.finished = 0
        monkeypatch.setattr(View, "search", self.before(View.search))

    def before(self, function):
        def slowed(*arguments):
            self.threads.add(threading.get_ident())
            try:
                while not self.finish.is_set():
                    pace()
            finally:
                self.threads.remove(threading.get_ident())
            self.finished += 1
            return function(*arguments)

        return slowed


class Site:
    def __init__(self, database, stack, limits):
        self.service = Service(Catalog(database), limits)
        self.lanes = self.service.lanes
        self._stack = stack
        self.url = httpx2.URL(stack.enter_context(server_thread(self.service)))
        self.http = stack.enter_context(
            httpx2.Client(base_url=self.url, trust_env=False, timeout=120)
        )
        self._clients = stack.enter_context(ThreadPoolExecutor(40))

    def get(self, target):
        """`target` is a page's address, or a query."""
        return self.http.get(_address(target), follow_redirects=True)

    def get_later(self, target):
        return self._clients.submit(self.get, target)

    def connect(self, request):
        connection = socket.create_connection((self.url.host, self.url.port), timeout=120)
        connection.sendall(request.encode())
        return self._stack.enter_context(connection)

    def hold(self, target, accept="*/*"):
        """A request whose client leaves when this is closed."""
        return self.connect(
            f"GET {_address(target)} HTTP/1.1\r\nHost: x\r\nAccept: {accept}\r\n\r\n"
        )


def _address(target):
    return target if target.startswith("/") else f"/graphql?query={quote(target)}"


@pytest.fixture
def serve(database):
    """Starts a server with these limits."""
    record_story(database)
    with ExitStack() as stack:
        yield lambda **limits: Site(database, stack, Limits(**{"seconds": 100, **limits}))


@pytest.fixture
def toil(serve, monkeypatch):
    made = Toil(monkeypatch)
    yield made
    made.finish.set()
