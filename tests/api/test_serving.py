"""Limits, access, bad requests and what an operator watches."""

import base64
import logging
import shutil

import httpx2
import pytest
from graphql import get_introspection_query
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.model.errors import LimitExceeded
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.store.db.opening import open_database
from tests.support.server import server_process
from tests.support.snapshots import function, record, snapshot
from tests.support.story import record_story

IN_A_RELEASE = '{project(name:"x"){release(version:"1"){%s}}}'
DOUBLING = " ".join(f"fragment F{n} on Query{{...F{n + 1} ...F{n + 1}}}" for n in range(40))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (IN_A_RELEASE % ("previous{" * 20 + "version" + "}" * 20), "depth is 23"),
        ("{a" * 600 + "}" * 600, "depth"),
        ("{" + " ".join(f"a{n}:__typename" for n in range(101)) + "}", "101 aliases"),
        ("{" + "__typename " * 3000 + "}", "tokens"),
        ("{events(first:1001){totalCount}}", "from 0 to 1000"),
        ("query($n:Int!=-1){events(first:$n){totalCount}}", "from 0 to 1000"),
        (IN_A_RELEASE % "ops(first:1000){nodes{release{ops(first:1000){nodes{path}}}}}", "cost"),
        (f"{{...F0}} {DOUBLING} fragment F40 on Query{{__typename}}", "cost"),
    ],
    ids=["depth", "nesting", "aliases", "tokens", "page", "variable", "lists", "fragments"],
)
def test_a_query_past_a_limit_is_refused_before_it_runs(post, query, cause):
    response = post(query)
    assert "data" not in response
    assert cause in response["errors"][0]["message"]
    assert response["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_introspection_is_within_the_limits(ask):
    everything = get_introspection_query(True, True, True, True, True)
    assert ask(everything)["__schema"]["queryType"]["name"] == "Query"


def test_a_body_past_the_limit_is_refused(client):
    assert client.post("/graphql", json={"query": " " * 200_000}).status_code == 413
    long = {"query": "{__typename}", "variables": {"text": " " * 1_000_000}}
    assert client.post("/graphql", json=long).status_code == 413
    page = client.post("/search", data={"q": "x" * 1_000_000})
    assert (page.status_code, "1,000,000 bytes" in page.text) == (413, True)


def test_each_of_a_thousand_names_counts_toward_the_cost(post, ask):
    names = [f"{'package.' * 15}f{n}" for n in range(1000)]
    query = "query($n:[String!]!){ops(names:$n){op{%s}}}"
    state = 'at(release:"1"){kind signatures{role parameters{name kind default}} calls{ops{path}}}'
    assert len(ask(query % f"path calledBy{{path}} {state}", n=names)["ops"]) == 1000
    histories = query % "history(first:1000){nodes{id}}"
    assert ask(histories, n=names[:2])
    assert "cost" in post(histories, n=names)["errors"][0]["message"]


def test_an_answer_past_the_limit_is_refused(post):
    copies = " ".join(f"n{n}:name" for n in range(100))
    response = post(f"query($n:[String!]!){{ops(names:$n){{{copies}}}}}", n=["x" * 600_000])
    assert response["data"] is None
    assert response["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_statement_past_its_time_is_cut_off(database_url):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    with open_database(database_url, statement_seconds=0.05) as database:
        with pytest.raises(LimitExceeded), database.reading() as connection:
            connection.exec_driver_sql(endless)
        with database.reading() as connection:
            assert connection.exec_driver_sql("SELECT 1").scalar() == 1


def test_a_malformed_request_is_a_client_error(client):
    bodies = [b"{", b"\xff\xfe{", b"null", b"7", b"[]", b"[" * 50_000, b"{}", b'{"query":7}']
    bodies += [
        b'{"query":"{head{hash}}",%b}' % e for e in (b'"variables":7', b'"operationName":[]')
    ]
    headers = {"content-type": "application/json"}
    for body in bodies:
        assert client.post("/graphql", content=body, headers=headers).status_code == 400, body[:20]
    assert client.get("/graphql", params={"query": "{head}", "variables": "{"}).status_code == 400


def test_a_bad_argument_is_a_client_error(database, post):
    record_story(database)
    far = base64.urlsafe_b64encode(b"events:999999:1").decode()
    other = post('{search(text:"concat" first:1){pageInfo{endCursor}}}')["data"]["search"]
    responses = [
        *(
            post("query($c:String){events(after:$c){totalCount}}", c=cursor)
            for cursor in ("", "é", "AAAA", far, other["pageInfo"]["endCursor"])
        ),
        post('{op(name:"a\\u0000"){path}}'),
        post("query($t:String!){search(text:$t){totalCount}}", t="a\0"),
        post('{projects(asOf:"-1"){name}}'),
        post("query($p:Position){projects(asOf:$p){name}}", p="9" * 30),
        post("{nothing}"),
        post("{"),
        post("mutation{x}"),
        post("subscription{events{cursor}}"),
        post("query A{__typename} query B{__typename} fragment"),
    ]
    assert {response["errors"][0]["extensions"]["code"] for response in responses} == {"BAD_INPUT"}


def test_an_internal_error_is_masked_and_logged(post, monkeypatch, caplog):
    monkeypatch.setattr(View, "op", lambda *_: {}["secret"])
    with caplog.at_level(logging.ERROR):
        (error,) = post('{op(name:"x"){path}}')["errors"]
    assert "secret" not in str(error)
    assert "secret" in caplog.text
    assert error["message"].split()[-1] in caplog.text


@pytest.fixture
def guarded(database):
    return TestClient(create_app(Service(Catalog(database)), token="sesame"))


def test_a_token_guards_everything_but_the_probes(guarded):
    paths = ["/graphql?query={__typename}", "/", "/metrics"]
    for path in paths:
        assert guarded.get(path).status_code == 401
        assert guarded.get(path, headers={"authorization": "Bearer wrong"}).status_code == 401
        assert guarded.get(path, headers={"authorization": "Bearer sesame"}).status_code == 200
        assert guarded.get(path, auth=("anyone", "sesame")).status_code == 200
    assert "token as the password" in guarded.get("/").text
    assert [guarded.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


@pytest.mark.parametrize("token", ["", " ", "two\nlines", "line\n", " padded", "s\u00e9same"])
def test_a_token_that_cannot_guard_is_refused_at_the_start(opcat, monkeypatch, token):
    assert "token" in opcat("serve", "--port", 0, "--token", token, status=2).stderr
    monkeypatch.setenv("OPCAT_TOKEN", token)
    assert "token" in opcat("serve", "--port", 0, status=2).stderr


def test_a_websocket_takes_the_token_in_a_header_or_in_its_first_message(guarded):
    def connect(headers, payload):
        with guarded.websocket_connect("/graphql", ["graphql-transport-ws"], headers=headers) as ws:
            ws.send_json({"type": "connection_init", "payload": payload})
            return ws.receive_json()["type"]

    assert connect({"authorization": "Bearer sesame"}, {}) == "connection_ack"
    assert connect({}, {"Authorization": "Bearer sesame"}) == "connection_ack"
    with pytest.raises(WebSocketDisconnect):
        connect({}, {"Authorization": "Bearer wrong"})


def test_other_sites_may_call_only_when_configured(database, client):
    site = "https://tools.example"
    shared = TestClient(create_app(Service(Catalog(database)), token="t", origins=[site]))
    preflight = {"origin": site, "access-control-request-method": "POST"}
    allowed = [
        each.options("/graphql", headers=preflight).headers.get("access-control-allow-origin")
        for each in (client, shared)
    ]
    assert allowed == [None, site]


def test_metrics_count_requests_and_errors(client, post):
    post('{op(name:"x"){path}}')
    text = client.get("/metrics").text
    assert 'opcat_requests_total{route="/graphql",status="200"} 1.0' in text
    assert 'opcat_graphql_errors_total{code="NOT_FOUND"} 1.0' in text
    assert "opcat_head_position 0.0" in text


def test_a_server_follows_a_sqlite_file_that_is_deleted_and_made_again(tmp_path):
    def projects():
        answer = http.post("/graphql", json={"query": "{projects{name}}"}).json()
        return answer["data"] and [each["name"] for each in answer["data"]["projects"]]

    def make(url, project):
        with open_database(url) as database:
            record(database, snapshot("1.0", function(f"{project}.f", "x"), project=project))

    file, other = tmp_path / "catalog.db", tmp_path / "other.db"
    url = f"sqlite:///{file}"
    with server_process(url) as (base, _), httpx2.Client(base_url=base, trust_env=False) as http:
        assert projects() == []
        make(url, "first")
        assert projects() == ["first"]
        file.unlink()
        make(url, "second")
        assert projects() == ["second"]
        make(url, "third")
        assert projects() == ["second", "third"]
        shutil.copy(file, other)  # Without its write-ahead log.
        file.unlink()
        assert (projects(), http.get("/readyz").status_code, file.exists()) == (None, 503, False)
        other.rename(file)
        assert projects() == ["second", "third"]
        make(f"sqlite:///{other}", "fourth")
        other.replace(file)
        assert projects() == ["fourth"]


def test_a_signal_ends_open_streams_and_the_server_exits_cleanly(database_url):
    request = {"json": {"query": "subscription{events{cursor}}"}, "timeout": 60}
    with (
        server_process(database_url) as (url, process),
        httpx2.Client(trust_env=False, headers={"accept": "text/event-stream"}) as http,
        http.stream("POST", f"{url}/graphql", **request) as stream,
    ):
        process.terminate()
        assert "event: complete" in stream.read().decode()
        assert process.wait(60) == 0


def test_a_port_in_use_is_a_clear_error(database_url, opcat):
    with server_process(database_url) as (url, _):
        assert "cannot listen" in opcat("serve", "--port", url.rpartition(":")[2], status=2).stderr
