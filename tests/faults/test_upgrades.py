"""Databases that an older opcat, or another application, has used."""

from pathlib import Path

import pytest
from sqlalchemy import inspect

from catalog.store.db.addresses import parse_address
from catalog.store.db.database import Database
from catalog.store.db.opening import open_database
from catalog.store.db.tables import REVISION
from tests.faults.released import store_released_catalog
from tests.store.audit.tampering import execute
from tests.store.story import begin_story

VERSIONS = "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"


@pytest.fixture
def unopened(database_url):
    with Database(parse_address(database_url)) as database:
        yield database


def versions(database):
    with database.reading() as connection:
        return connection.exec_driver_sql("SELECT * FROM alembic_version").scalars().all()


def test_a_released_catalog_is_upgraded_when_it_is_opened(database_url, unopened, opcat):
    store_released_catalog(database_url)
    assert "1.1" in opcat("when", "Empty", "pin").stdout
    opcat("verify")
    assert versions(unopened) == [REVISION]


@pytest.mark.parametrize("new_database_url", ["sqlite"], indirect=True)
def test_a_read_only_file_that_is_due_an_upgrade_says_how(database_url, opcat):
    store_released_catalog(database_url)
    file = Path(database_url.removeprefix("sqlite:///"))
    file.chmod(0o444)
    before = file.read_bytes()
    refusal = opcat("releases", status=2).stderr
    assert f"has schema 0001 and needs {REVISION}. Run `opcat migrate`" in refusal
    assert file.read_bytes() == before


@pytest.mark.parametrize("theirs", [["ae1027a6acf"], ["0001"], [REVISION], ["a", "b"], []])
def test_another_applications_revision_is_neither_heeded_nor_changed(
    database_url, unopened, opcat, theirs
):
    execute(unopened, VERSIONS, *(f"INSERT INTO alembic_version VALUES ('{v}')" for v in theirs))
    with open_database(database_url) as database:
        begin_story(database)
    assert "1.1" in opcat("when", "Empty", "pin").stdout
    opcat("verify")
    assert versions(unopened) == theirs
    execute(unopened, "UPDATE opcat_version SET version_num = '9999'")
    assert "newer opcat" in opcat("releases", status=2).stderr


def test_another_applications_table_of_the_same_name_is_named_and_left_alone(unopened, opcat):
    theirs = "CREATE TABLE events (id INTEGER)", "INSERT INTO alembic_version VALUES ('0001')"
    execute(unopened, VERSIONS, *theirs)
    assert "tables that one needs (events)" in opcat("migrate", status=2).stderr
    assert set(inspect(unopened.engine).get_table_names()) == {"alembic_version", "events"}
    assert versions(unopened) == ["0001"]
