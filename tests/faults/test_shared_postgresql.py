"""Restarts, replicas, roles, poolers and addresses, on a server that these tests may stop."""

import os
import re
import socket
import time
from pathlib import Path
from urllib.parse import quote

import httpx2
import psycopg
import pytest
from sqlalchemy import make_url

from catalog.model.errors import DatabaseUnusable, LimitExceeded
from catalog.store.audit.verifying import verify
from catalog.store.db import dialects
from catalog.store.db.opening import open_database
from catalog.store.write import projection
from tests.faults.processes import DEMO_QUERY, ask, client
from tests.faults.released import store_released_catalog
from tests.store.audit.tampering import execute
from tests.store.story import FIRST, SECOND, begin_story, finish_story
from tests.support.postgres import Postgres, free_port, new_database, pgbouncer_binary, pooled
from tests.support.server import eventually, serving
from tests.support.snapshots import record

ROLES = Path(__file__).parents[2] / "docs" / "reference" / "roles.md"
READER_ROLE = Path(__file__).parents[2] / "deploy" / "reader-role.sql"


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


def test_the_deployed_reader_waits_for_an_upgrade_and_then_reads_the_new_tables(
    server, database_url, opcat, monkeypatch
):
    store_released_catalog(database_url)
    script = server.folder / "reader.sql"
    script.write_text(READER_ROLE.read_text().replace("opcat_reader", "deployed"))
    monkeypatch.setenv("OPCAT_READER_PASSWORD", "secret")
    server.run("psql", "-v", "ON_ERROR_STOP=1", "-f", script, database_url)
    reader = make_url(database_url).set(username="deployed").render_as_string()
    refusal = opcat("releases", url=reader, status=2).stderr
    assert "has schema 0001" in refusal
    assert "Run `opcat migrate` once as its owner" in refusal
    opcat("migrate")
    assert opcat("verify", url=reader).stdout == opcat("verify").stdout


@pytest.fixture
def pooled_url(server, database_url):
    if not pgbouncer_binary():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no pgbouncer is installed")
    with pooled(server, database_url) as url:
        yield url


def test_everything_works_behind_pgbouncer_and_leaves_nothing_in_its_session(
    pooled_url, database_url, opcat
):
    def session():
        with psycopg.connect(pooled_url, autocommit=True) as other:
            questions = (
                "SELECT pg_backend_pid()",
                "SELECT name, setting FROM pg_settings WHERE name NOT LIKE 'plpgsql.%'",
                "TABLE pg_prepared_statements",
            )
            return [other.execute(each).fetchall() for each in questions]

    before = session()
    with open_database(pooled_url) as database:
        begin_story(database)
        finish_story(database)
    for command in ("verify", "rebuild", "export"):
        assert opcat(command, url=pooled_url).stdout == opcat(command).stdout
    with serving(pooled_url) as first, serving(pooled_url) as second:
        answers = [ask(url) for url in [first, second] * 8]
    with serving(database_url) as direct:
        assert answers == [ask(direct)] * 16
    assert session() == before


def test_behind_pgbouncer_each_statement_has_its_plan_settings_and_time_limit(pooled_url):
    with open_database(pooled_url, statement_seconds=0.5) as database:
        with pytest.raises(LimitExceeded), database.reading() as connection:
            connection.exec_driver_sql("SELECT pg_sleep(60)")
        for begin in (database.reading, database.frozen, database.appending):
            with begin() as connection:
                assert connection.exec_driver_sql("SHOW enable_seqscan").scalar() == "off"


def test_a_statement_is_cancelled_when_its_client_leaves(database, database_url):
    def blocked():
        with database.reading() as connection:
            return connection.exec_driver_sql("SELECT bool_or(NOT granted) FROM pg_locks").scalar()

    with serving(database_url, "--statement-timeout", "600") as url, database.appending() as holder:
        holder.exec_driver_sql("LOCK TABLE events")
        with socket.create_connection(("127.0.0.1", httpx2.URL(url).port)) as visitor:
            visitor.sendall(b"GET /log HTTP/1.1\r\nHost: localhost\r\n\r\n")
            eventually(blocked)
        eventually(lambda: not blocked())


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://postgres@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgres://postgres:s3cret@127.0.0.1:{closed},{encoded}:{port}/{name}?sslmode=prefer",
        "postgresql://postgres@[::1]:{closed},127.0.0.1:{port}/{name}",
        "postgresql://postgres@{encoded}:{port}/{name}",
        "postgresql:///{name}?host={folder}&port={port}&user=postgres",
        "postgresql://postgres@:{port}/{name}?host={folder}",
        "postgresql://postgres@/{name}?host={folder}/none,{folder}&port={port}",
        "postgresql://?host=127.0.0.1,127.0.0.1&port={closed},{port}&user=postgres&dbname={name}",
        "postgresql+psycopg://postgres@/{name}?host=127.0.0.1:{closed}&host=127.0.0.1:{port}",
        "postgresql://postgres:s3cret/%@127.0.0.1:{port}/{name}",
    ],
)
def test_every_form_of_url_reaches_the_catalog(server, database, database_url, opcat, form):
    record(database, FIRST)
    name, encoded = make_url(database_url).database, quote(str(server.folder), safe="")
    url = form.format(
        closed=free_port(), port=server.port, name=name, folder=server.folder, encoded=encoded
    )
    assert opcat("verify", url=url).stdout == opcat("verify").stdout
    said = opcat("migrate", url=url).stdout
    assert f":{server.port}/{name} " in said
    assert "s3cret" not in said
