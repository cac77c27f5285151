"""Each release's own changes are kept in the database, and no answer depends on that."""

import shutil
from pathlib import Path

import pytest

from catalog.model.changes.change import ChangeFilter
from catalog.query import view as view_module
from catalog.query.catalog import Catalog
from catalog.query.changes import between, keeping, kept
from catalog.query.changes.across import changes_across
from catalog.query.changes.keeping import unkept
from catalog.store.db.tables import comparisons
from catalog.store.read.comparisons import names
from ingest.readers.snapshots.reading import dump_snapshot
from tests.store.audit.tampering import execute
from tests.store.story import tell_story
from tests.support.snapshots import function, record, snapshot
from tests.support.story import MIDDLE, NEW, OLD, record_story


def all_changes(database, as_of=None):
    with Catalog(database).session() as session:
        view = session.view(as_of)
        return [list(changes_across(view, None, ChangeFilter(internal=i))) for i in (False, True)]


def rows(database):
    with database.reading() as connection:
        return set(names(connection))


@pytest.fixture
def without_comparing(monkeypatch):
    def ask(database):
        with monkeypatch.context() as patch:
            patch.delattr(view_module, "between")
            return all_changes(database)

    return ask


@pytest.mark.parametrize("most_unasked", [0, 1000])
def test_a_new_process_gives_the_same_changes_without_comparing(
    database, opcat, without_comparing, monkeypatch, most_unasked
):
    monkeypatch.setattr(between, "MOST_COMPARED_UNASKED", most_unasked)
    tell_story(database)
    record_story(database)
    changelog = ("changelog", "mindspore", "2.7.0", "2.7.1")
    worked_out, text = all_changes(database), opcat(*changelog).stdout
    opcat("migrate")
    assert without_comparing(database) == worked_out
    assert opcat(*changelog).stdout == text
    opcat("verify")


def test_a_backfill_a_replacement_and_a_withdrawal_keep_the_pairs_that_they_make(
    database, opcat, without_comparing
):
    def ingest(made, *flags):
        return ("ingest", "-", *flags), dump_snapshot(made)

    corrected = snapshot("2.7.1", function("mindspore.f"), project="mindspore")
    then = {}
    for arguments, text in [
        *map(ingest, (OLD, NEW, MIDDLE)),
        ingest(corrected, "--replace", "--reason", "wrong file"),
        (("withdraw", "mindspore", "2.7.1", "--reason", "a mistake"), None),
    ]:
        opcat(*arguments, input=text)
        with Catalog(database).session() as session:
            then[session.view().position] = without_comparing(database)
    assert len(rows(database)) == 1
    assert {position: all_changes(database, position) for position in then} == then
    execute(database, "DELETE FROM comparisons")
    assert {position: all_changes(database, position) for position in then} == then


def test_what_other_rules_kept_is_not_used_and_is_replaced(database, opcat, monkeypatch):
    record_story(database)
    opcat("migrate")
    before = rows(database)
    monkeypatch.setattr(kept, "rules", lambda: "newer")
    monkeypatch.setattr(between, "changes_at", lambda *_: [])
    assert all_changes(database) == [[], []]
    opcat("verify")
    opcat("migrate")
    assert len(rows(database)) == len(before)
    assert rows(database).isdisjoint(before)


def test_any_edit_of_a_rule_counts_as_other_rules(tmp_path, monkeypatch):
    ours, package = kept.rules(), Path(kept.__file__).parents[2]
    copy = shutil.copytree(package, tmp_path / "catalog", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(kept, "__file__", copy / "query/changes/kept.py")
    assert kept.rules.__wrapped__() == ours
    with (copy / "model/changes/rules/python.py").open("a") as file:
        file.write("LIMIT = 1\n")
    assert kept.rules.__wrapped__() != ours


def test_verify_finds_kept_changes_that_are_false_and_rebuild_mends_them(database, opcat):
    record_story(database)
    right = all_changes(database)
    opcat("migrate")
    with database.appending() as connection:
        connection.execute(comparisons.update(), {"public": kept.encoded(([], True))})
    assert "mindspore 2.7.0 to 2.7.1 differ" in opcat("verify", status=1).stdout
    execute(database, "DROP TABLE comparisons")
    assert "comparisons is missing" in opcat("verify", status=1).stdout
    opcat("rebuild")
    assert not unkept(Catalog(database))
    assert all_changes(database) == right


def test_what_cannot_be_kept_or_read_back_is_worked_out(database, opcat):
    record_story(database)
    record(database, snapshot("1", function("demo.f")))
    record(
        database,
        snapshot("2", function("demo.f"), function("demo.g", file="\ud800")),
    )
    right = all_changes(database)
    opcat("migrate")
    assert all_changes(database) == right
    with database.appending() as connection:
        connection.execute(comparisons.update(), {"public": b"damaged"})
    assert all_changes(database) == right


@pytest.mark.parametrize("new_database_url", ["sqlite"], indirect=True)
def test_a_read_only_catalog_with_nothing_kept_still_answers(database, database_url, opcat):
    record_story(database)
    database.engine.dispose()
    Path(database_url.removeprefix("sqlite:///")).chmod(0o444)
    assert "when they are asked for" in opcat("migrate").stderr
    assert "pin_memory" in opcat("changelog", "mindspore", "2.7.0", "2.7.1").stdout


def test_workers_keep_the_same_changes(database, opcat, without_comparing, monkeypatch):
    record_story(database)
    worked_out = all_changes(database)
    monkeypatch.setattr(keeping, "processors", lambda: 2)
    monkeypatch.setattr(keeping, "_PATHS_FOR_A_WORKER", 1)
    with monkeypatch.context() as patch:
        patch.delattr(keeping, "public_and_all")
        opcat("migrate")
    assert without_comparing(database) == worked_out
    opcat("verify")
