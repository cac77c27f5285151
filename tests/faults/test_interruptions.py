"""Ingests that are killed, or that run at once."""

import json
import random
import signal
import time
from contextlib import ExitStack
from functools import partial
from itertools import islice

import pytest
from sqlalchemy import event

from catalog.store.audit.verifying import verify
from catalog.store.db.opening import open_database
from catalog.store.read import replay
from tests.faults.processes import client, finish, start, write_releases
from tests.store.story import FIRST, SECOND, answers
from tests.support.server import serving
from tests.support.snapshots import record, snapshot


def op_counts(database):
    with database.reading() as connection:
        snapshots = replay.current_inventory(connection).snapshots.values()
    return [each.op_count for each in snapshots]


def is_appending(database):
    with database.reading() as connection:
        if connection.dialect.name == "postgresql":
            return connection.exec_driver_sql(
                "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database "
                "WHERE locktype = 'advisory' AND datname = current_database()"
            ).scalar()
        driver = connection.connection.driver_connection
        try:
            driver.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK")
        except driver.OperationalError:
            return True
        finally:
            driver.execute("PRAGMA busy_timeout = 60000")
    return False


def test_an_ingest_killed_at_random_leaves_each_release_whole_or_absent(
    database, database_url, opcat, tmp_path
):
    files, chance, cut_short = write_releases(tmp_path, 4, 800), random.Random(0), 0
    for _ in range(3):
        with start(database_url, "ingest", *files) as ingest:
            # Most of its time goes on starting up, where a kill would show nothing.
            while ingest.poll() is None and not is_appending(database):
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.15))
            ingest.kill()
        assert verify(database).findings == []
        assert set(op_counts(database)) <= {800}
        cut_short += len(op_counts(database)) < 4
    assert cut_short
    opcat("ingest", *files)
    assert op_counts(database) == [800] * 4
    opcat("verify")


def test_an_interrupt_at_any_statement_records_nothing_and_frees_the_lock(database, database_url):
    record(database, FIRST)
    before, countdown = verify(database), 0

    with open_database(database_url) as interrupted:

        @event.listens_for(interrupted.engine, "before_cursor_execute")
        def interrupt(*_):
            nonlocal countdown
            countdown -= 1
            if countdown == 0:
                raise KeyboardInterrupt

        for statements in range(1, 100):
            countdown = statements
            try:
                record(interrupted, SECOND)
                break
            except KeyboardInterrupt:
                assert verify(database) == before
    assert statements > 5
    assert op_counts(database) == [5, 5]


def test_an_ingest_that_waits_for_the_lock_says_so_and_heeds_ctrl_c(
    database, database_url, tmp_path
):
    (file,) = write_releases(tmp_path, 1, 3)

    def waiting_ingest():
        # A shell has its background jobs ignore Ctrl-C, and children inherit that.
        listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        ingest = start(database_url, "ingest", file, preexec_fn=listen)
        assert "waiting for the lock" in ingest.stderr.readline()
        return ingest

    with database.appending():
        impatient, patient = waiting_ingest(), waiting_ingest()
        impatient.send_signal(signal.SIGINT)
        assert "interrupted" in finish(impatient, status=130)
    finish(patient)
    assert op_counts(database) == [3]


@pytest.fixture
def serial_run(opcat, new_database_url, tmp_path):
    """Source files, and the answers after ingesting them one by one."""
    files, url = write_releases(tmp_path, 6, 30), new_database_url()
    opcat("ingest", *files, url=url)
    with open_database(url) as database:
        return files, answers(database)


def ingest_at_once(url, files):
    """Three processes, of which two have each file."""
    shares = [files[0:4], files[:1:-1], files[4:] + files[:2]]
    with ExitStack() as stack:
        for ingest in [stack.enter_context(start(url, "ingest", *share)) for share in shares]:
            finish(ingest)


def test_ingests_at_once_into_a_new_database_give_the_answers_of_a_serial_run(
    serial_run, database_url
):
    files, expected = serial_run
    ingest_at_once(database_url, files)
    with open_database(database_url) as database:
        report = verify(database)
        assert (report.findings, report.acts) == ([], len(files))
        assert answers(database) == expected


def test_a_subscriber_misses_nothing_while_ingests_run_at_once(database, database_url, tmp_path):
    record(database, snapshot("0.1"))
    query = "subscription($after: String) { events(after: $after) { node { position hash } } }"
    with serving(database_url) as url, client(url) as http:
        page = http.post("/graphql", json={"query": "{events{pageInfo{endCursor}}}"}).json()
        variables = {"after": page["data"]["events"]["pageInfo"]["endCursor"]}
        with http.stream(
            "POST",
            "/graphql",
            json={"query": query, "variables": variables},
            headers={"Accept": "text/event-stream"},
        ) as stream:
            ingest_at_once(database_url, write_releases(tmp_path, 6, 30))
            head = verify(database).sound_to
            messages = (line[5:] for line in stream.iter_lines() if line.startswith("data:"))
            received = islice(map(json.loads, messages), head.position - 1)
            nodes = [each["data"]["events"]["node"] for each in received]
    assert [int(node["position"]) for node in nodes] == list(range(2, head.position + 1))
    assert nodes[-1]["hash"] == head.hash
