"""What common GraphQL clients send, and expect."""

import pytest
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.query.catalog import Catalog
from tests.support.story import record_story

OWN_TYPE = "application/graphql-response+json"
URQL = (
    "application/graphql-response+json, application/graphql+json, application/json, "
    "text/event-stream, multipart/mixed"
)


@pytest.mark.parametrize("field", ["events(", 'search(text:"concat" '])
def test_a_page_has_all_that_relay_asks_for(database, ask, field):
    def page(first, after=None):
        parts = "edges{cursor} pageInfo{hasPreviousPage hasNextPage startCursor endCursor}"
        query = f"query($n:Int! $c:String){{page:{field}first:$n after:$c){{{parts}}}}}"
        return ask(query, n=first, c=after)["page"]

    record_story(database)
    first = page(1)
    second = page(1000, first["pageInfo"]["endCursor"])
    for found, previous in ((first, False), (second, True)):
        assert found["pageInfo"] == {
            "hasPreviousPage": previous,
            "hasNextPage": not previous,
            "startCursor": found["edges"][0]["cursor"],
            "endCursor": found["edges"][-1]["cursor"],
        }
    assert page(0)["pageInfo"]["startCursor"] is None


@pytest.mark.parametrize(
    ("accept", "query", "expected"),
    [
        (URQL, "{__typename}", OWN_TYPE),
        (URQL, "query subscription{__typename}", OWN_TYPE),
        (URQL, 'subscription{events(after:"x"){cursor}}', "text/event-stream"),
        ("text/event-stream", "{__typename}", "text/event-stream"),
        ("application/json; q=0, text/event-stream", "{__typename}", "text/event-stream"),
        (f"{OWN_TYPE};q=0.5, application/json", "{__typename}", "application/json"),
        (f"application/json;q=0.9, {OWN_TYPE.upper()}", "{__typename}", OWN_TYPE),
        ("*/*", "{__typename}", "application/json"),
    ],
)
def test_only_a_subscription_is_streamed_to_a_client_that_takes_json(
    client, accept, query, expected
):
    for response in (
        client.post("/graphql", json={"query": query}, headers={"accept": accept}),
        client.get("/graphql", params={"query": query}, headers={"accept": accept}),
    ):
        assert response.headers["content-type"].partition(";")[0] == expected


def test_streamed_events_end_as_urql_expects(client):
    response = client.get("/graphql?query={__typename}", headers={"accept": "text/event-stream"})
    assert response.text.split("\n\n") == [
        'event: next\ndata: {"data":{"__typename":"Query"}}',
        "event: complete\ndata:",
        "",
    ]


@pytest.mark.parametrize("nothing", ["null", ""])
def test_a_get_may_spell_out_what_it_lacks(client, nothing):
    given = dict.fromkeys(["variables", "extensions", "operationName"], nothing)
    response = client.get("/graphql", params={"query": "{__typename}", **given})
    assert response.json() == {"data": {"__typename": "Query"}}


def test_an_allowed_site_may_send_its_clients_headers_and_read_retry_after(database):
    site, asked = "https://tools.example", "apollographql-client-name, authorization, traceparent"
    client = TestClient(create_app(Service(Catalog(database)), origins=[site]))
    preflight = {"access-control-request-method": "POST", "access-control-request-headers": asked}
    allowed = client.options("/graphql", headers={"origin": site, **preflight})
    assert (allowed.status_code, allowed.headers["access-control-allow-headers"]) == (200, asked)
    answer = client.get("/graphql?query={__typename}", headers={"origin": site})
    assert answer.headers["access-control-expose-headers"] == "Retry-After"


@pytest.mark.parametrize(("accept", "status"), [(OWN_TYPE, 400), ("application/json", 200)])
def test_a_request_error_has_no_data_and_the_status_of_its_media_type(client, accept, status):
    def post(**body):
        return client.post("/graphql", json=body, headers={"accept": accept})

    two = "query A{a:__typename} query B{b:__typename}"
    for response in (
        post(query="{"),
        post(query="{nothing}"),
        post(query="mutation{x}"),
        post(query="query($n:Int!){events(first:$n){totalCount}}", variables={"n": "x"}),
        post(query="{events(first:1001){totalCount}}"),
        post(query=two),
        post(query=two, operationName="C"),
    ):
        assert (response.status_code, list(response.json())) == (status, ["errors"])
        assert response.headers["content-type"].startswith(accept)
    assert post(query=two, operationName="B").json() == {"data": {"b": "Query"}}
    for field_error in ('{op(name:"x"){path}}', '{projects(asOf:"9"){name}}'):
        response = post(query=field_error)
        assert (response.status_code, list(response.json())) == (200, ["data", "errors"])


def test_what_is_no_graphql_request_is_refused_with_its_own_status(client):
    put = client.put("/graphql", json={"query": "{__typename}"})
    assert (put.status_code, put.headers["allow"]) == (405, "GET, POST")
    assert client.post("/graphql", data={"query": "{__typename}"}).status_code == 415
    empty = client.post("/graphql", json={}, headers={"accept": OWN_TYPE})
    assert (empty.status_code, list(empty.json())) == (400, ["errors"])
