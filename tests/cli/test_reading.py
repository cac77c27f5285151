"""The commands that answer questions."""

import csv
import json

import pytest

from catalog.model.ops.definition import Claim, Definition, OpKind
from tests.support.snapshots import function, record, snapshot
from tests.support.story import GENERATED, MIDDLE, NEW, OLD, record_story


@pytest.fixture
def story(database, opcat):
    record_story(database)
    return opcat


def test_when_names_the_release_the_last_one_without_and_the_pin(story):
    assert story("when", "EmptyLike", "pin_memory").stdout == (
        f"{GENERATED}.EmptyLike gained pin_memory in mindspore 2.7.1 "
        "(the last release without it is 2.7.0). Pin mindspore>=2.7.1\n"
    )


def test_when_says_so_if_it_was_there_from_the_start(story):
    assert story("when", "TableEvict").stdout == (
        f"{GENERATED}.TableEvict was already there in mindspore 2.7.0, the oldest release known. "
        "It was removed in 2.7.1. Pin mindspore==2.7.0\n"
    )


def test_when_answers_for_each_of_a_tie(story):
    answers = json.loads(story("when", "concat", "--format", "json").stdout)
    assert [each["path"] for each in answers] == ["mindspore.mint.concat", "mindspore.ops.concat"]


def test_when_takes_a_target_and_words_a_list_as_a_list(database, opcat):
    def kernels(release, *units):
        kernel = Definition(OpKind.KERNEL, "Abs", targets=units, claim=Claim.LISTED)
        return snapshot(release, kernel, project="cann")

    record(database, kernels("1", "a"), kernels("2", "a", "b"), kernels("3", "a"))
    said = opcat("when", "Abs", "b").stdout
    assert "was first built for b in cann 2" in said
    assert "no longer listed for it in 3" in said


def test_what_is_not_found_exits_1_with_a_way_out(story):
    hints = {
        ("when", "EmptyLkie"): f"did you mean {GENERATED}.EmptyLike?",
        ("when", "EmptyLike", "pin_memroy"): "did you mean pin_memory?",
        ("show", "pad", "--release", "9"): "it has 2.7.0, 2.7.1, 2.8.0",
        ("history", "pad", "--project", "torch"): "it has mindspore",
        ("releases", "torch"): "it has mindspore",
        ("search", "zzzz"): "nothing in the catalog matches",
    }
    for arguments, hint in hints.items():
        assert hint in story(*arguments, status=1).stderr


def test_an_empty_catalog_says_what_to_run(opcat):
    assert "opcat ingest" in opcat("when", "EmptyLike", status=1).stderr
    assert "opcat ingest" in opcat("releases").stdout


def test_history_lists_changes_with_their_broken_calls(story):
    assert "2.7.0 -> 2.7.1  breaking  renamed input_perm to dims; breaks Transpose()(" in (
        story("history", "Transpose").stdout
    )
    (op,) = json.loads(story("history", "pad", "--format", "json").stdout)
    assert [(each["before"], each["after"]) for each in op["changes"]] == [("'constant'", "'edge'")]


def test_show_defaults_to_the_newest_release_that_has_the_op(story):
    assert "2.7.0: public primitive" in story("show", "TableEvict").stdout
    assert "absent" in story("show", "TableEvict", "--release", "2.8.0", status=1).stdout
    (shown,) = json.loads(story("show", "EmptyLike", "--release", "2.7", "--format", "json").stdout)
    assert shown["signatures"][1]["text"] == "(input, dtype=None)"


def test_search_leads_from_an_error_to_the_releases_that_have_it(story):
    found = story("search", "TypeError: got an unexpected keyword argument 'pin_memory'").stdout
    assert found.split() == [
        f"{GENERATED}.EmptyLike",
        *["mindspore", "primitive", "pin_memory", "in", ">=2.7.1"],
    ]


def test_releases_lists_dates_and_what_each_follows(story):
    listed = json.loads(story("releases", "--format", "json").stdout)
    assert [(each["version"], each["previous"]) for each in listed][-1] == ("2.8.0", "2.7.1")
    assert "2025-10-27" in story("releases", "mindspore").stdout


def test_as_of_takes_a_position_or_a_time(database, opcat):
    record(database, OLD, NEW)
    head = json.loads(opcat("query", "{head{position recordedAt}}").stdout)["data"]["head"]
    record(database, MIDDLE)
    for moment in head.values():
        assert (
            "in mindspore 2.8.0"
            in opcat("when", "EmptyLike", "pin_memory", "--as-of", moment).stdout
        )
    too_early = opcat("releases", "--as-of", "2001-01-01")
    assert "empty" in too_early.stdout
    assert "the first ingest was recorded at 20" in too_early.stderr
    assert "not in the log" in opcat("releases", "--as-of", "99999", status=2).stderr
    assert "not a time" in opcat("releases", "--as-of", "yesterday", status=2).stderr


def test_query_prints_the_response_and_exits_by_its_errors(story):
    query = "query($name:String!){op(name:$name){path}}"
    answer = story(
        "query", "-", "--variables", '{"name": "pad"}', input=query.encode("utf-16")
    ).stdout
    assert json.loads(answer) == {"data": {"op": {"path": "mindspore.ops.pad"}}}
    assert "NOT_FOUND" in story("query", query, "--variables", '{"name": "x"}', status=1).stdout
    assert "Syntax Error" in story("query", "{", status=2).stdout
    assert "not JSON" in story("query", query, "--variables", "{", status=2).stderr


def test_control_characters_from_a_source_do_not_reach_the_terminal(database, opcat):
    plain = function("p.f", "x=0")
    (call,) = plain.signatures
    hostile = call.changed(parameters=(call.parameters[0].changed(default="\x1b[2J\n\u202e"),))
    record(database, snapshot("1", plain), snapshot("2", plain.changed(signatures=(hostile,))))
    for arguments in (["show", "f"], ["history", "f"], ["changelog", "demo", "1", "2"]):
        assert r"\x1b[2J\n\u202e" in opcat(*arguments).stdout


def test_the_log_as_csv_has_no_cell_that_a_spreadsheet_would_run(database, opcat):
    record_story(database)
    reason = ' =HYPERLINK("x"),\nnext line'
    opcat("withdraw", "mindspore", "2.8.0", "--reason", reason, "--actor", "@team")
    *recorded, withdrawn = csv.DictReader(opcat("log", "--format", "csv").stdout.splitlines())
    assert [row["release"] for row in recorded] == ["2.7.0", "2.7.1", "2.8.0"]
    first = json.loads(opcat("log", "--format", "json").stdout)[0]
    assert (recorded[0]["hash"], recorded[0]["sha256"]) == (
        first["hash"],
        first["source"]["sha256"],
    )
    assert withdrawn["actor"] == "'@team"
    assert withdrawn["reason"].startswith("'") and withdrawn["reason"].endswith(",\\nnext line")
