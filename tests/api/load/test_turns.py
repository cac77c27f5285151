"""Deadlines, departed clients, crowds and overload. Nothing here is timed: work ends when told."""

import json
import time

import pytest
from sqlalchemy import event

from catalog.api.load.lanes import LANES
from catalog.query.loading.memo import SharedCache
from catalog.query.view import View
from catalog.store.db.database import StatementTimeout
from tests.support.server import eventually
from tests.support.snapshots import function, record, snapshot

HEAD = "{head{position}}"
SEARCHES = ['{search(text:"concat%s"){totalCount}}', "/search?q=concat%s"]
either_face = pytest.mark.parametrize("search", SEARCHES, ids=["query", "page"])


def is_overload(response):
    return response.status_code == 503 and int(response.headers["retry-after"]) > 0


@either_face
def test_a_request_past_its_deadline_gets_503_and_stops(serve, toil, search):
    response = serve(seconds=0.3).get(search % "")
    assert is_overload(response)
    assert "within 0.3 seconds" in response.text
    eventually(lambda: not toil.threads)


@either_face
def test_work_stops_when_its_clients_have_gone(serve, toil, search):
    site = serve(seconds=1000)
    clients = [site.hold(search % n) for n in range(12)]
    eventually(lambda: toil.threads and site.lanes.running + site.lanes.waiting == 12)
    for client in clients:
        client.close()
    eventually(lambda: not (toil.threads or site.lanes.running or site.lanes.waiting))


def test_a_query_on_a_websocket_stops_when_the_socket_closes(client, toil):
    with client.websocket_connect("/graphql", ["graphql-transport-ws"]) as socket:
        socket.send_json({"type": "connection_init"})
        socket.send_json({"type": "subscribe", "id": "1", "payload": {"query": SEARCHES[0] % ""}})
        eventually(lambda: toil.threads)
    eventually(lambda: not toil.threads)


def test_cheap_requests_pass_costly_ones_which_are_all_answered_later(serve, toil):
    site = serve()
    costly = [site.get_later(search % n) for search in SEARCHES for n in range(10)]
    eventually(lambda: site.lanes.running + site.lanes.waiting == 20)
    for cheap in (HEAD, "/op/EmptyLike", "/readyz", "/metrics"):
        assert site.get(cheap).status_code == 200
    assert not any(each.done() for each in costly)
    assert len(toil.threads) <= sum(lane.places for lane in LANES)
    toil.finish.set()
    assert {each.result().status_code for each in costly} == {200}
    assert "errors" not in costly[0].result().json()


@pytest.mark.parametrize("first_leaves", [False, True])
def test_a_crowd_computes_a_cached_value_once(serve, toil, monkeypatch, first_leaves):
    obtain, site = SharedCache.obtain, serve()

    def obtain_comparisons_slowly(cache, key, make):
        is_comparison = cache is site.service.catalog.caches.changes
        return obtain(cache, key, toil.before(make) if is_comparison else make)

    monkeypatch.setattr(SharedCache, "obtain", obtain_comparisons_slowly)
    query = '{project(name:"mindspore"){changes(from:"2.7.0" to:"2.7.1" first:%d){totalCount}}}'
    first = site.hold(query % 0)
    eventually(lambda: toil.threads)
    crowd = [site.get_later(query % n) for n in range(1, 20)]
    eventually(lambda: site.lanes.running + site.lanes.waiting == 20)
    assert len(toil.threads) <= 1
    if first_leaves:
        first.close()
        eventually(lambda: site.lanes.running + site.lanes.waiting == 19)
    toil.finish.set()
    (answer,) = {each.result().text for each in crowd}
    assert json.loads(answer)["data"]["project"]["changes"]["totalCount"] > 0
    assert toil.finished == 1


@either_face
def test_equal_requests_that_wait_share_one_run(serve, toil, search):
    site = serve()
    crowd = [site.get_later(search % "") for _ in range(20)]
    eventually(lambda: site.lanes.clients == 20)
    toil.finish.set()
    assert len({each.result().raise_for_status().text for each in crowd}) == 1
    assert toil.finished <= 2


def test_a_request_never_shares_a_run_that_began_before_an_ingest(serve, toil, database):
    site, query = serve(), '{head{project} search(text:"concat"){totalCount}}'
    site.get_later(query)
    eventually(lambda: toil.threads)
    record(database, snapshot("1", function("other.f"), project="other"))
    later = site.get_later(query)
    eventually(lambda: site.lanes.clients == 2)
    toil.finish.set()
    assert later.result().json()["data"]["head"] == {"project": "other"}


@either_face
def test_too_many_costly_requests_get_503_while_cheap_ones_are_served(serve, toil, search):
    site = serve(costly_waiting=1)
    crowd = [site.get_later(search % n) for n in range(12)]
    eventually(lambda: any(each.done() for each in crowd))
    assert is_overload(next(each.result() for each in crowd if each.done()))
    assert site.get(HEAD).status_code == 200


def test_too_many_open_requests_get_503(serve, toil):
    site = serve(open_requests=1)
    site.hold(SEARCHES[0] % "")
    eventually(lambda: toil.threads)
    refused = site.get(HEAD)
    assert is_overload(refused)
    assert refused.json()["errors"][0]["extensions"] == {"code": "UNAVAILABLE"}
    assert site.get("/healthz").status_code == 200


def test_a_page_whose_statement_timed_out_is_no_fault_of_its_visitor(serve, monkeypatch):
    def time_out(*_):
        raise StatementTimeout("too slow")

    monkeypatch.setattr(View, "search", time_out)
    assert is_overload(serve().get("/search?q=concat"))


def test_a_body_that_never_comes_is_given_up(serve):
    stalled = serve(seconds=0.2).connect("POST /graphql HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
    assert stalled.recv(100).startswith(b"HTTP/1.1 408")


def test_idle_subscribers_share_one_poll(serve, database):
    site, statements = serve(), []
    subscribers = [
        site.hold("subscription{events{cursor}}", "text/event-stream") for _ in range(30)
    ]
    eventually(lambda: site.service.subscribers.count == 30 and not site.lanes.clients)
    event.listen(database.engine, "checkout", lambda *_: statements.append(time.monotonic()))
    eventually(lambda: len(statements) >= 8)
    assert statements[7] - statements[4] >= 0.5, "a poll rests for a quarter of a second"
    record(database, snapshot("1", function("other.f"), project="other"))
    for subscriber in subscribers:
        assert any(b"cursor" in line for line in subscriber.makefile("rb"))
