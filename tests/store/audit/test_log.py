import json

import pytest

from tests.store.story import FIRST, answers
from tests.support.snapshots import function, record, snapshot


@pytest.fixture
def logged(opcat):
    return lambda *flags: json.loads(opcat("log", "--format", "json", *flags).stdout)


def positions(events):
    return [each["position"] for each in events]


def test_the_log_has_one_line_for_each_act_with_its_source(story, opcat):
    lines = opcat("log").stdout.splitlines()
    source = FIRST.source
    assert len(lines) == 8
    assert lines[0].endswith(
        f"ci  demo 1.0  recorded 5 ops  from {source.name} sha256:{source.sha256[:12]}  "
        "reader test v1"
    )
    assert lines[4].endswith("demo 1.2  dated 2025-06-01")
    assert lines[6].endswith("auditor  demo 9.9  withdrawn  reason: wrong file")
    assert "replacing 16" in lines[7]
    assert lines[7].endswith(r"reason: a typo\nin the source")


def test_all_shows_every_event_in_a_chain(story, opcat, logged):
    events = logged("--all")
    assert positions(events) == list(range(1, len(events) + 1))
    assert [e["previousHash"] for e in events] == [None, *(e["hash"] for e in events[:-1])]
    lines = opcat("log", "--all").stdout.splitlines()
    assert len(lines) == len(events)
    assert lines[9].endswith("OP_REMOVED demo.old (against 1.0)")


def test_an_op_leads_to_its_events_their_states_and_their_sources(story, opcat, logged):
    added, changed = logged("--op", "Empty", "--as-of", 11)
    assert (added["type"], changed["type"]) == ("OP_ADDED", "OP_CHANGED")
    assert added["source"]["sha256"] == FIRST.source.sha256
    data = changed["data"]
    assert data["definitions"][data["after"]["definition"]]["targets"] == ["CPU", "NPU"]
    assert FIRST.source.name in opcat("log", "--op", "Empty").stdout


def test_filters_narrow_the_log(story, logged):
    acts = logged()
    second = acts[1]["recordedAt"]
    assert positions(logged("--project", "Other")) == positions([acts[3], acts[7]])
    assert positions(logged("--project", "demo", "--release", "v1.1.0")) == [8]
    assert positions(logged("--actor", "backfill")) == [12]
    assert positions(logged("--until", second)) == [1, 8]
    assert logged("--since", second) == acts[1:]
    assert logged("--since", second[:10], "--until", acts[-1]["recordedAt"][:10])[-1] == acts[-1]
    assert logged("--last", 2) == acts[-2:]
    assert positions(logged("--as-of", 10)) == [1]


def test_no_match_is_an_empty_result(story, opcat, logged):
    assert logged("--op", "nothing", "--last", 3) == []
    result = opcat("log", "--actor", "nobody")
    assert (result.stdout, result.stderr) == ("", "No events match.\n")
    assert "is not a time" in opcat("log", "--since", "soon", status=2).stderr


def test_a_log_longer_than_a_page_is_shown_whole(database, opcat):
    record(database, snapshot("1.0", *(function(f"demo.f{n}") for n in range(2100))))
    lines = opcat("log", "--all").stdout.splitlines()
    assert [int(line.split()[0]) for line in lines] == list(range(1, 2102))


def test_withdraw_appends_who_and_why_and_leaves_the_past_answerable(story, opcat, logged):
    opcat("withdraw", "demo", "v1.1", "--reason", "a nightly build", "--actor", "ops")
    (event,) = logged("--last", 1)
    assert (event["type"], event["actor"]) == ("RELEASE_WITHDRAWN", "ops")
    assert event["reason"] == "a nightly build"
    assert list(answers(story)["demo"]["previous",]) == ["1.0", "1.2"]
    assert "1.1" in opcat("releases", "demo", "--as-of", event["position"] - 1).stdout


def test_a_withdrawal_that_cannot_be_made_appends_nothing(story, opcat, logged):
    before = logged()
    assert "1.0, 1.1" in opcat("withdraw", "demo", "7", "--reason", "x", status=1).stderr
    assert "no project" in opcat("withdraw", "nope", "1.0", "--reason", "x", status=1).stderr
    for flags in ([], ["--reason", ""], ["--reason", "\x1b"], ["--reason", "x", "--actor", ""]):
        opcat("withdraw", "demo", "1.0", *flags, status=2)
    assert logged() == before
