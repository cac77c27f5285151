import pytest
from sqlalchemy import func, select

from catalog.store.db import tables
from catalog.store.db.dialects import insert_rows
from catalog.store.db.packing import DefinitionBody, EventData, Hash
from catalog.store.read import queries
from tests.store.story import begin_story

A, B = "0a" * 32, "f1" * 32


def state(digest, public="true", more=""):
    return f'{{"definition":"{digest}",{more}"public":{public}}}'


@pytest.mark.parametrize("after", ["null", state(A), state(A, "false")])
@pytest.mark.parametrize("before", ["null", state(B), state(B, "false")])
def test_an_event_about_a_path_reads_as_it_was_written(after, before):
    text = f'{{"after":{after},"before":{before},"snapshot":12}}'
    assert EventData.unpack(EventData.pack(text)) == text


@pytest.mark.parametrize("text", [A.upper(), A[2:], f" {A}", "x" * 64])
def test_only_a_text_that_would_come_back_the_same_is_packed(text):
    assert Hash.pack(text) is None
    assert EventData.pack(f'{{"after":{state(text)},"before":null,"snapshot":1}}') is None


def test_a_definition_that_was_packed_before_still_reads():
    packed = bytes.fromhex("804373504a6a6ebe5e1a169fd70200")
    assert DefinitionBody.unpack(packed) == '{"defined_at":"demo.f","kind":"FUNCTION"}'


def test_definitions_are_found_by_digest_whether_or_not_they_are_packed(database):
    bodies = {A: '{"value":"\\\\x00"}', B: '{"deprecated":true,"value":"\\\\x00"}'}
    with database.appending() as connection:
        insert_rows(connection, tables.definitions, bodies.items())
        assert queries.bodies(connection, [B, "no digest", "00" * 32, A]) == bodies
        assert queries.bodies(connection, []) == {}


def test_the_log_takes_less_room_than_its_text(database):
    begin_story(database)
    with database.reading() as connection:
        for column in (tables.events.c.hash, tables.events.c.data, tables.definitions.c.body):
            held = connection.scalar(select(func.sum(func.length(column))))
            assert held < 0.7 * sum(map(len, connection.scalars(select(column)))), column
