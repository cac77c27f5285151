"""Following the log from real clients, while another process writes it."""

import asyncio
import json
from contextlib import aclosing

import httpx2
from gql import Client, GraphQLRequest
from gql.transport.websockets import WebsocketsTransport

from tests.support.server import serving
from tests.support.snapshots import function, record, snapshot
from tests.support.story import MIDDLE, OLD

FOLLOW = """subscription($after: String, $project: String) {
  events(after: $after, project: $project) { cursor node { position release data source { name } } }
}"""


def log(http):
    query = "{events(first:1000){edges{cursor node{position project}}}}"
    return http.post("/graphql", json={"query": query}).json()["data"]["events"]["edges"]


def test_gql_resumes_from_a_cursor_over_websocket_and_misses_nothing(database, database_url):
    async def follow(url, after, count):
        transport = WebsocketsTransport(url.replace("http", "ws") + "/graphql")
        request = GraphQLRequest(FOLLOW, variable_values={"after": after})
        async with Client(transport=transport) as gql, aclosing(gql.subscribe(request)) as results:
            return [(await anext(results))["events"] for _ in range(count)]

    record(database, OLD)
    with serving(database_url) as url, httpx2.Client(base_url=url, trust_env=False) as http:
        first = asyncio.run(follow(url, log(http)[0]["cursor"], 3))
        record(database, MIDDLE)
        total = len(log(http))
        rest = asyncio.run(follow(url, first[-1]["cursor"], total - 4))
    assert [int(edge["node"]["position"]) for edge in first + rest] == list(range(2, total + 1))
    assert rest[-1]["node"]["source"] == {"name": MIDDLE.source.name}


def test_sse_follows_one_project_from_now(database, database_url):
    record(database, OLD)
    body = {"query": FOLLOW, "variables": {"project": "mindspore"}}
    with (
        serving(database_url) as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=60) as http,
        http.stream("POST", "/graphql", json=body, headers={"accept": "text/event-stream"}) as sse,
    ):
        while "opcat_subscribers 1.0" not in http.get("/metrics").text:
            pass
        record(database, snapshot("1", function("other.f")), MIDDLE)
        data = next(line for line in sse.iter_lines() if line.startswith("data: {"))
    node = json.loads(data.removeprefix("data: "))["data"]["events"]["node"]
    assert (node["release"], node["data"]["source"]["name"]) == ("2.7.1", MIDDLE.source.name)


def test_a_socket_answers_queries_and_refuses_a_bad_cursor(database, client):
    record(database, OLD)
    with client.websocket_connect("/graphql", ["graphql-transport-ws"]) as socket:

        def send(identity, **payload):
            socket.send_json({"type": "subscribe", "id": identity, "payload": payload})
            return next(m for m in iter(socket.receive_json, None) if m["id"] == identity)

        socket.send_json({"type": "connection_init"})
        socket.receive_json()
        answer = send("1", query="{projects{name}}")
        refusal = send("2", query=FOLLOW, variables={"after": "nonsense"})
    assert answer["payload"]["data"] == {"projects": [{"name": "mindspore"}]}
    assert "not a cursor" in json.dumps(refusal["payload"])
