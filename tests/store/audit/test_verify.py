import json
from functools import partial

import pytest

from catalog.model.log.events import Event
from catalog.store.audit import verifying
from catalog.store.audit.verifying import verify
from catalog.store.db import tables
from catalog.store.db.dialects import insert_rows
from catalog.store.db.opening import open_database
from catalog.store.read import queries
from tests.store.audit.tampering import cut_after, execute, switch_triggers_off, tamper
from tests.store.story import begin_story, finish_story
from tests.support.snapshots import function, record, snapshot

DIGEST_AT_4 = "digest = (SELECT digest FROM op_states WHERE position = 4)"


@pytest.fixture
def verified(opcat):
    def run(*flags, status=1):
        return json.loads(opcat("verify", "--format", "json", *flags, status=status).stdout)

    return run


def first_finding(report):
    assert (report["ok"], report["checkpoint"]) == (False, None)
    return report["firstBadPosition"], report["findings"][0]["problem"]


def rewrite(at, **fields):
    """Changes one event, and gives it a hash that fits."""

    def run(connection):
        (event,) = queries.events_at(connection, [at])
        changed = event._replace(**fields).sealed()._asdict()
        connection.execute(tables.events.update().where(tables.events.c.position == at), changed)

    return run


def test_a_sound_catalog_gives_its_head_as_a_checkpoint(story, opcat):
    with story.reading() as connection:
        head = queries.head(connection)
    assert opcat("verify").stdout.splitlines()[-1] == f"checkpoint {head.position}:{head.hash}"


def test_an_empty_catalog_says_so(opcat, verified):
    assert "empty" in opcat("verify").stdout
    assert verified(status=0)["checkpoint"] is None


def test_a_change_to_any_field_of_an_event_is_found(story, verified):
    with story.reading() as connection:
        (original,) = queries.events_at(connection, [9])
    at_9 = tables.events.update().where(tables.events.c.position == 9)
    for field in Event._fields[1:]:
        value = 1 if field == "format_version" else "x"
        tamper(story, lambda connection, change={field: value}: connection.execute(at_9, change))
        assert first_finding(verified()) == (9, "the event does not match its hash"), field
        tamper(story, lambda connection: connection.execute(at_9, original._asdict()))
    assert verified(status=0)["ok"]


@pytest.mark.parametrize(
    ("statements", "position", "problem"),
    [
        (["DELETE FROM events WHERE position = 5"], 5, "missing"),
        (["DELETE FROM events WHERE position > 9"], 10, "cut off inside the transaction"),
        (["DELETE FROM events WHERE position > 11"], 12, "events were cut"),
        (["UPDATE events SET position = -3 WHERE position = 9"], 1, "missing"),
        ([rewrite(8, actor="someone else")], 9, "does not follow"),
        ([f"DELETE FROM definitions WHERE {DIGEST_AT_4}"], 4, "is missing"),
        ([f"UPDATE definitions SET body = '{{' WHERE {DIGEST_AT_4}"], 4, "does not match"),
        (
            [
                "UPDATE events SET actor = 'x' WHERE position = 6",
                f"DELETE FROM definitions WHERE {DIGEST_AT_4}",
            ],
            4,
            "is missing",
        ),
        (["INSERT INTO definitions VALUES ('0', '{}')"], None, "no event refers to 1 stored"),
        (["ALTER TABLE events DROP COLUMN reason"], 1, "missing or altered"),
        (["UPDATE op_states SET public = NOT public WHERE position = 6"], 6, "op_states differs"),
        (["DELETE FROM op_states WHERE position = 9"], 9, "op_states differs"),
        (["INSERT INTO acts VALUES (3, 3)"], 3, "acts differs"),
        (["INSERT INTO acts VALUES (900, 900)"], 900, "rows that the log does not give"),
        (["INSERT INTO parameter_terms VALUES ('zz', 8, '[9]')"], 8, "parameter_terms differs"),
        (["DROP TABLE op_states"], None, "opcat rebuild"),
    ],
)
def test_tampering_is_found_at_its_first_position(story, verified, statements, position, problem):
    tamper(story, *statements)
    found_at, found = first_finding(verified())
    assert found_at == position
    assert problem in found


def test_the_text_report_names_the_position(story, opcat):
    tamper(story, "UPDATE events SET actor = 'x' WHERE position = 5")
    assert opcat("verify", status=1).stdout == (
        "FAILED: 1 finding\n  position 5: the event does not match its hash\n"
    )


def test_garbage_in_any_column_is_a_finding(database, opcat, verified):
    garbage = ["'\x1b[2J'"]
    if database.engine.name == "sqlite":
        garbage += ["x'ff00'", "CAST(x'ff' AS TEXT)", "1e999"]
    begin_story(database)
    for table in (*tables.LOG, *tables.PROJECTIONS):
        key = ", ".join(table.primary_key.columns.keys())
        one_row = f"({key}) = (SELECT {key} FROM {table.name} ORDER BY 1 DESC LIMIT 1)"
        with database.reading() as connection:
            rows = connection.execute(table.select()).all()

        def restore(connection, table=table, rows=rows):
            connection.execute(table.delete())
            insert_rows(connection, table, sorted(map(tuple, rows)))

        for column in table.columns:
            untyped = database.engine.name == "sqlite" and column.name not in ("position", "public")
            for value in garbage if untyped or column.type.python_type is str else []:
                change = f'UPDATE {table.name} SET "{column.name}" = {value} WHERE {one_row}'
                tamper(database, change)
                assert "\x1b" not in opcat("verify", status=1).stdout, column
                if table in tables.LOG:
                    opcat("export", status=1)
                tamper(database, restore)
    assert verified(status=0)["ok"]


def test_triggers_left_off_are_a_finding_that_rebuild_mends(story, opcat, verified):
    with story.appending() as connection:
        switch_triggers_off(connection)
    assert ["triggers" in each["problem"] for each in verified()["findings"]] == [True, True]
    opcat("rebuild")
    assert verified(status=0)["ok"]


def test_a_trigger_that_no_longer_refuses_is_a_finding(story, verified):
    if story.engine.name == "sqlite":
        hollow = "CREATE TRIGGER events_refuse_update BEFORE UPDATE ON events BEGIN SELECT 1; END"
        execute(story, "DROP TRIGGER events_refuse_update", hollow)
    else:
        execute(
            story,
            "CREATE OR REPLACE FUNCTION events_refuse_change() RETURNS trigger "
            "LANGUAGE plpgsql AS $$BEGIN RETURN NULL; END$$",
        )
    assert "keep events append-only" in first_finding(verified())[1]


def test_a_checkpoint_holds_while_the_log_grows(database, opcat, verified):
    begin_story(database)
    checkpoint = verified(status=0)["checkpoint"]
    finish_story(database)
    assert "checkpoint at position 11" in opcat("verify", "--checkpoint", checkpoint).stdout


def test_only_a_checkpoint_catches_a_log_cut_without_trace(story, verified):
    checkpoint = verified(status=0)["checkpoint"]
    cut_after(story, 11)
    assert verified(status=0)["ok"]
    position, problem = first_finding(verified("--checkpoint", checkpoint))
    assert position == 12
    assert "cut short" in problem


def test_only_a_checkpoint_catches_a_log_rewritten_whole(database, verified):
    record(database, snapshot("1.0", function("demo.f", "x")))
    checkpoint = verified(status=0)["checkpoint"]
    cut_after(database, 0)
    record(database, snapshot("1.0", function("demo.f", "y")))
    assert verified(status=0)["ok"]
    assert "rewritten" in first_finding(verified("--checkpoint", checkpoint))[1]


def test_a_malformed_checkpoint_is_bad_use_and_no_finding(opcat):
    for text in ("7", "7:abc", f"0:{'a' * 64}"):
        assert "POSITION:HASH" in opcat("verify", "--checkpoint", text, status=2).stderr


def test_two_processes_find_what_one_does(story, database_url, monkeypatch):
    monkeypatch.setattr(verifying, "FEWEST_EVENTS_TO_SHARE", 1)
    reopen = partial(open_database, database_url)
    assert verify(story, reopen=reopen) == verify(story)
    assert not verify(story).findings
    for damage in (
        "INSERT INTO definitions VALUES ('spare', '{}')",
        "UPDATE op_states SET kind = 'CLASS' WHERE position = 27",
        "UPDATE events SET actor = 'x' WHERE position = 20",
        "DELETE FROM op_states WHERE position = 3",
    ):
        before = verify(story)
        tamper(story, damage)
        assert verify(story, reopen=reopen) == verify(story) != before
