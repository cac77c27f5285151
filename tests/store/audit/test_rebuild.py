import pytest
from sqlalchemy import event, inspect

from catalog.model.errors import DatabaseUnusable
from catalog.store.audit.rebuilding import rebuild
from catalog.store.db import tables
from catalog.store.db.opening import open_database
from tests.store.audit.tampering import execute, tamper
from tests.store.story import answers
from tests.support.snapshots import record, snapshot

READ_TABLES = ("acts", "op_states", "parameter_terms")


@pytest.mark.parametrize(
    "damage",
    [
        [f"DROP TABLE {table}" for table in READ_TABLES],
        [f"DELETE FROM {table}" for table in READ_TABLES],
        ["UPDATE op_states SET digest = NULL", "INSERT INTO acts VALUES (900, 900)"],
        ["ALTER TABLE op_states DROP COLUMN public"],
        ["DROP INDEX op_states_by_path"],
    ],
)
def test_rebuild_mends_the_read_tables(story, opcat, damage):
    before = answers(story)
    execute(story, *damage)
    opcat("rebuild")
    assert answers(story) == before
    assert len(inspect(story.engine).get_indexes("op_states")) == len(tables.op_states.indexes)
    opcat("verify")


@pytest.mark.parametrize("damage", ["DELETE FROM acts", "DELETE FROM op_states", "DROP TABLE acts"])
def test_lost_read_tables_are_an_error_and_no_empty_catalog(story, damage):
    execute(story, damage)
    with pytest.raises(DatabaseUnusable, match="opcat rebuild"):
        answers(story)
    with pytest.raises(DatabaseUnusable, match="opcat rebuild"):
        record(story, snapshot("2.0"))


def test_readers_get_right_answers_at_every_step_of_a_rebuild(story, database_url):
    before, meanwhile = answers(story), []
    with open_database(database_url, statement_seconds=30) as reader:

        @event.listens_for(story.engine, "after_cursor_execute")
        def read(_connection, _cursor, statement, *_):
            if statement.startswith(("DELETE", "SELECT definitions", "COMMIT")):
                meanwhile.append(answers(reader))

        rebuild(story)
    assert len(meanwhile) > 6
    assert all(each == before for each in meanwhile)


def test_rebuild_refuses_a_broken_log_and_changes_nothing(story, opcat):
    before = answers(story)
    tamper(story, "UPDATE events SET actor = 'x' WHERE position = 9")
    assert "broken at position 9" in opcat("rebuild", status=1).stderr
    assert answers(story) == before
