"""Restarts, replicas and roles, on a server that these tests may stop."""

import re
import time
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from catalog.model.errors import DatabaseUnusable
from catalog.store.audit.verifying import verify
from catalog.store.db import dialects
from catalog.store.db.opening import open_database
from catalog.store.write import projection
from tests.faults.processes import DEMO_QUERY, ask, client
from tests.store.audit.tampering import execute
from tests.store.story import FIRST, SECOND, begin_story, finish_story
from tests.support.postgres import Postgres, new_database
from tests.support.server import serving
from tests.support.snapshots import record

ROLES = Path(__file__).parents[2] / "docs" / "roles.md"


@pytest.fixture(scope="module")
def server(postgres_binaries):
    with Postgres() as started:
        yield started


@pytest.fixture
def database_url(server):
    with new_database(server.url) as url:
        yield url


def test_a_server_recovers_by_itself_when_postgresql_restarts(server, database, database_url):
    begin_story(database)
    with serving(database_url) as url, client(url) as http:
        before = ask(url)
        server.stop()
        server.start()
        assert ask(url) == before

        server.stop()
        try:
            reply = http.post("/graphql", json={"query": DEMO_QUERY}).json()
            assert reply["errors"][0]["extensions"]["code"] == "UNAVAILABLE"
            assert (http.get("/healthz").status_code, http.get("/readyz").status_code) == (200, 503)
        finally:
            server.start()
        assert http.get("/readyz").status_code == 200
        assert ask(url) == before


def test_a_crash_of_postgresql_during_an_ingest_records_nothing(server, database, monkeypatch):
    record(database, FIRST)
    before = verify(database)

    def restart_then_insert(*arguments):
        server.stop()
        server.start()
        dialects.insert_rows(*arguments)

    with monkeypatch.context() as patch, pytest.raises(DatabaseUnusable, match="cannot write"):
        patch.setattr(projection, "insert_rows", restart_then_insert)
        record(database, SECOND)
    assert verify(database) == before
    assert record(database, SECOND)[0].outcome == "recorded"


def test_a_server_on_a_replica_answers_as_one_on_the_primary(server, database, database_url, opcat):
    begin_story(database)
    with Postgres(primary=server) as replica:
        replica_url = make_url(database_url).set(port=replica.port).render_as_string()
        with serving(database_url) as first, serving(replica_url) as second:
            assert ask(second) == ask(first)
            finish_story(database)
            expected, deadline = ask(first), time.monotonic() + 60
            while ask(second)["head"] != expected["head"] and time.monotonic() < deadline:
                time.sleep(0.05)
            assert ask(second) == expected
        assert opcat("verify", url=replica_url).stdout == opcat("verify").stdout
        assert "read-only" in opcat("rebuild", url=replica_url, status=2).stderr


def test_the_documented_roles_can_do_their_part_and_no_more(server, opcat):
    def url_of(role):
        return make_url(server.url).set(username=role, database="opcat").render_as_string()

    def run(block, url):
        with psycopg.connect(url, autocommit=True) as connection:
            for statement in block.split(";")[:-1]:
                connection.execute(statement)

    roles, grants = re.findall(r"(?s)```sql\n(.*?)```", ROLES.read_text())
    owner, writer, reader = (url_of(f"opcat_{role}") for role in ("owner", "writer", "reader"))
    run(roles, server.url)
    assert "permission denied" in opcat("releases", url=reader, status=2).stderr
    opcat("migrate", url=owner)
    run(grants, owner)

    with open_database(writer) as database:
        begin_story(database)
        finish_story(database)
        for statement in (
            "DELETE FROM op_states",
            "UPDATE events SET actor = 'x'",
            "ALTER TABLE events DISABLE TRIGGER events_refuse_change",
            "DROP TABLE events",
        ):
            with pytest.raises(DatabaseUnusable, match=r"permission denied|must be owner"):
                execute(database, statement)
    opcat("rebuild", url=writer, status=2)
    with open_database(owner) as database:
        execute(database, "DROP TABLE op_states")
    opcat("rebuild", url=owner)
    opcat("import", "-", input=opcat("export", url=reader).stdout, url=writer)
    opcat("verify", url=reader)
    refused = opcat("withdraw", "demo", "1.0", "--reason", "x", url=reader, status=2)
    assert "permission denied" in refused.stderr
    with serving(reader) as url:
        assert ask(url)["op"]["parameter"] == {"addedIn": {"version": "1.1"}}
