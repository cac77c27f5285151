"""Each is one clear message, with exit status 2, and nothing lost."""

import os
import resource

import pytest
from sqlalchemy import event, make_url

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.events import FORMAT_VERSION
from catalog.store.audit.verifying import verify
from catalog.store.db import tables
from catalog.store.db.dialects import insert_rows
from catalog.store.db.opening import open_database
from catalog.store.read import queries
from tests.faults.processes import finish, start, write_releases
from tests.store.audit.tampering import execute
from tests.store.story import THIRD, answers, begin_story
from tests.support.postgres import free_port
from tests.support.snapshots import function, record, snapshot

on_sqlite = pytest.mark.parametrize("new_database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("new_database_url", ["postgresql"], indirect=True)
WITHDRAW = ("withdraw", "demo", "1.0", "--reason", "x")


def test_a_full_disk_is_a_clear_error_and_records_nothing(database, database_url):
    begin_story(database)
    before = verify(database)
    big = snapshot("2.0", *(function(f"demo.f{n}") for n in range(500)))
    with open_database(database_url) as full:
        if full.engine.name == "sqlite":
            event.listen(full.engine, "connect", lambda c, _: c.execute("PRAGMA max_page_count=1"))
        else:
            # The server's own error code, at the last table that an ingest writes.
            execute(
                full,
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS "
                "$$BEGIN RAISE disk_full USING MESSAGE = 'the disk is full'; END$$",
                "CREATE TRIGGER no_room AFTER INSERT ON op_states EXECUTE FUNCTION no_room()",
            )
        with pytest.raises(DatabaseUnusable, match=r"cannot write to the catalog .* is full"):
            record(full, big)
        assert verify(full) == before


@on_sqlite
def test_a_file_that_cannot_grow_fails_an_ingest_that_then_runs_again(
    database_url, opcat, tmp_path
):
    (source,) = write_releases(tmp_path, 1, 800)
    opcat("migrate")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    errors = finish(start(database_url, "ingest", source, preexec_fn=limit), status=2)
    assert "cannot write to the catalog" in errors
    assert "empty" in opcat("verify").stdout
    opcat("ingest", source)


@on_sqlite
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's /dev/full")
def test_an_export_to_a_full_disk_fails(database, database_url):
    begin_story(database)
    with open("/dev/full", "w") as full:
        errors = finish(start(database_url, "export", stdout=full), status=2)
    assert errors == "error: No space left on device\n"


@on_postgres
def test_a_read_only_postgresql_answers_and_refuses_writes(database, database_url, opcat):
    begin_story(database)
    name = make_url(database_url).database
    execute(database, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    assert "read-only" in opcat(*WITHDRAW, status=2).stderr
    assert "read-only" in opcat("rebuild", status=2).stderr
    assert "1.1" in opcat("when", "Empty", "pin").stdout
    opcat("verify")


@on_sqlite
@pytest.mark.parametrize("marked", ["file", "folder"])
def test_a_read_only_sqlite_catalog_answers_and_refuses_writes(opcat, tmp_path, marked):
    file = tmp_path / "odd #name" / "catalog.db"
    url = f"sqlite:///{file}"
    with open_database(url) as database:
        begin_story(database)
    (file if marked == "file" else file.parent).chmod(0o555)
    assert "readonly" in opcat(*WITHDRAW, url=url, status=2).stderr
    assert "1.1" in opcat("when", "Empty", "pin", url=url).stdout
    opcat("verify", url=url)
    with open_database(url) as reader:
        assert len(answers(reader)["demo"]["previous",]) == 2
        assert list(file.parent.iterdir()) == [file]
        (file if marked == "file" else file.parent).chmod(0o755)
        with open_database(url) as writer:
            record(writer, THIRD)
            assert answers(reader) == answers(writer)


def test_a_newer_schema_is_refused(database, opcat):
    execute(database, "UPDATE opcat_version SET version_num = '9999'")
    for command in ("releases", "verify", "migrate"):
        assert "newer opcat" in opcat(command, status=2).stderr


def test_a_newer_event_format_is_refused(database, opcat):
    begin_story(database)
    with database.appending() as connection:
        head = queries.head(connection)
        newer = head._replace(
            position=head.position + 1, format_version=FORMAT_VERSION + 1, previous_hash=head.hash
        )
        insert_rows(connection, tables.events, [newer.sealed()])
    for command in (["releases"], ["log"], ["verify"], ["rebuild"], ["export"], WITHDRAW):
        assert "upgrade opcat" in opcat(*command, status=2).stderr


@on_sqlite
def test_a_file_that_is_no_database_is_left_alone(opcat, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("my notes\n" * 100)
    assert "not a database" in opcat("migrate", url=f"sqlite:///{file}", status=2).stderr
    assert file.read_text() == "my notes\n" * 100
    assert "cannot open" in opcat("log", url=f"sqlite:///{tmp_path}", status=2).stderr
    assert "cannot make the folder" in opcat("log", url=f"sqlite:///{file}/a.db", status=2).stderr


@on_sqlite
@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://me:s3cret@127.0.0.1:{port}/db", "cannot open the catalog at"),
        ("postgresql://127.0.0.1:{port}/db?password=s3cret", "cannot open the catalog at"),
        ("postgresql://me:s3cret@127.0.0.1:{port}/db?connect_timeout=x", "connect_timeout"),
        ("postgresql://me:a@s3cret@127.0.0.1:{port}/db", "percent-encode"),
        ("postgresql://me:a@127.0.0.1:{port}?s3cret@127.0.0.1:{port}/db", "percent-encode"),
        ("postgresql://me:s3cret@127.0.0.1:port/db", "not a database URL"),
        ("postgresql://me:s3cret@/db?host=127.0.0.1&port=x", "not a database URL"),
        ("postgresql://me:s3cret@127.0.0.1:{port},127.0.0.1:{port}/db", "cannot open the catalog"),
        ("postgresql://me:a/s3cret@127.0.0.1:{port},127.0.0.1:{port}/db", "percent-encode"),
        ("postgresql://me:%s3cret@127.0.0.1:{port},127.0.0.1:{port}/db", "not a database URL"),
        ("host=127.0.0.1 password=s3cret", "not a database URL"),
        ("sqlite://me:s3cret@127.0.0.1/catalog.db", "not a database URL"),
        ("mysql://me:s3cret@127.0.0.1:{port}/db", "cannot use"),
    ],
)
def test_a_password_is_never_printed(opcat, url, cause):
    result = opcat("verify", url=url.format(port=free_port()), status=2)
    assert cause in result.stderr
    assert "s3cret" not in result.output
