"""Which names a server answers to."""

import httpx2
import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.api.hosts import hosts_for
from catalog.model.errors import BadInput
from catalog.query.catalog import Catalog
from tests.support.server import serving

LOCAL = ["localhost", "LOCALHOST:8000", "localhost.", "a.localhost", "127.0.0.2:1", "[::1]:8000"]
FOREIGN = ["a.example", "localhost.a.example", "127.0.0.1.a.example", "xlocalhost", "", "*"]
MISLEADING = ["localhost:1@a.example", "a.example/.localhost", "a.example#.localhost", "192.0.2.1"]


def test_a_loopback_server_answers_local_names_only():
    hosts = hosts_for("127.0.0.1", "127.0.0.1", [])
    assert list(filter(hosts.admit, LOCAL + FOREIGN + MISLEADING)) == LOCAL


def test_more_names_can_be_allowed():
    hosts = hosts_for("0.0.0.0", "0.0.0.0", ["Docs.example:443, *.inner.example"])
    allowed = [*LOCAL, "docs.example", "a.inner.example:80", "192.0.2.1:8000"]
    assert list(filter(hosts.admit, allowed + FOREIGN)) == allowed
    assert hosts_for("::1", "::1", ["*"]).admit("a.example")
    assert hosts_for("0.0.0.0", "0.0.0.0", []) is None
    with pytest.raises(BadInput, match="takes a name"):
        hosts_for("::1", "::1", ["https://docs.example"])


def test_a_websocket_is_refused_for_another_name_even_from_that_origin(database):
    hosts = hosts_for("127.0.0.1", "127.0.0.1", [])
    client = TestClient(create_app(Service(Catalog(database)), hosts=hosts))

    def connect(host):
        url, headers = f"ws://{host}/graphql", {"origin": f"http://{host}"}
        with client.websocket_connect(url, ["graphql-transport-ws"], headers=headers) as ws:
            ws.send_json({"type": "connection_init"})
            return ws.receive_json()["type"]

    assert connect("localhost") == "connection_ack"
    with pytest.raises(WebSocketDisconnect):
        connect("a.example")


def test_serve_checks_the_host(tmp_path):
    with (
        serving(f"sqlite:///{tmp_path}/catalog.db", "--allowed-host", "proxy.example") as url,
        httpx2.Client(base_url=url, trust_env=False) as http,
    ):
        answers = [http.get("/log", headers={"host": h}) for h in ("proxy.example", "a.example")]
    assert [each.status_code for each in answers] == [200, 403]
    assert "--allowed-host" in answers[1].text
