import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from catalog.model.changes.contradiction import Contradiction
from catalog.model.errors import BadInput, NotFound
from catalog.model.releases.presence import Presence
from catalog.query.catalog import Catalog
from catalog.query.log import EventFilter
from catalog.reports.wording.contradictions import refusal
from catalog.store.audit.verifying import verify
from catalog.store.read import queries
from catalog.store.write.recording import Author, Recorder
from tests.store.story import answers
from tests.support.snapshots import function, record, snapshot
from tests.support.wheels import LINUX, WINDOWS

F, G = function("demo.f", "x"), function("demo.g", "x")
WIDER_F = function("demo.f", "x, y=1")
MAY = datetime(2025, 5, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def the_log_verifies_afterwards(database):
    yield
    assert verify(database).findings == []


def events(database):
    with Catalog(database).session() as session:
        view = session.view()
        return view.events(view.select_events(EventFilter()).after(0, 1000))


def presence(database, path):
    states = answers(database, [path])["demo"]["states", path]
    return {version: state.presence for version, state in states.items()}


def released_at(database, version):
    return answers(database)["demo"]["release", version][0]


def test_a_release_is_stored_as_its_difference_from_the_one_before(database):
    new = snapshot("1.1", WIDER_F, function("demo.h"))
    _, receipt = record(database, snapshot("1.0", F, G), new)
    assert (receipt.base, receipt.added, receipt.changed, receipt.removed) == ("1.0", 1, 1, 1)
    assert [(each.type, each.op) for each in events(database)[3:]] == [
        ("SNAPSHOT_RECORDED", None),
        ("OP_CHANGED", "demo.f"),
        ("OP_REMOVED", "demo.g"),
        ("OP_ADDED", "demo.h"),
    ]


def test_a_release_that_changes_nothing_appends_one_event(database):
    record(database, snapshot("1.0", F, G))
    record(database, snapshot("1.1", F, G))
    assert len(events(database)) == 3 + 1
    assert presence(database, "demo.g")["1.1"] is Presence.PRESENT


@pytest.mark.parametrize("options", [{}, {"replace": True, "reason": "again"}])
def test_the_same_source_again_appends_nothing(database, options):
    first = snapshot("1.0", F)
    record(database, first)
    (receipt,) = record(database, first, **options)
    assert (receipt.outcome, len(events(database))) == ("unchanged", 2)


def test_a_recorder_tells_the_sources_of_a_release(database):
    first = snapshot("1.0", F, reader_version=2)
    record(database, first)
    sources = Recorder(database, Author("ci")).sources
    assert sources("demo", "1.0.0") == [first.source]
    assert sources("demo", "1.1") == sources("other", "1.0") == []


def test_what_a_source_could_not_see_is_no_removal(database):
    blind = snapshot("1.1", F, covers={"": True, "demo.g": False})
    _, receipt = record(database, snapshot("1.0", F, G), blind)
    assert (receipt.removed, events(database)[-1].type) == (0, "OP_UNSEEN")
    assert presence(database, "demo.g")["1.1"] is Presence.UNKNOWN


def test_a_fuller_source_completes_a_partial_one(database):
    record(database, snapshot("1.0", F, covers={}))
    assert presence(database, "demo.g") == {"1.0": Presence.UNKNOWN}
    record(database, snapshot("1.0", F, G))
    assert presence(database, "demo.g") == {"1.0": Presence.PRESENT}
    assert presence(database, "demo.h") == {"1.0": Presence.ABSENT}


def test_among_wheels_of_different_tags_an_op_is_present_if_any_has_it(database):
    record(database, snapshot("1.0", F, build=WINDOWS), snapshot("1.0", F, G, build=LINUX))
    assert presence(database, "demo.g") == {"1.0": Presence.PRESENT}


def test_neighbours_from_different_platforms_get_a_warning(database):
    receipts = record(database, snapshot("1.0", F, build=LINUX), snapshot("1.1", F, build=WINDOWS))
    assert "1.1 was read for win, but 1.0 for linux" in receipts[1].warnings[0]


def test_a_contradiction_is_refused_with_its_differences(database):
    record(database, snapshot("1.0", F, G))
    with pytest.raises(Contradiction) as caught:
        record(database, snapshot("1.0", WIDER_F))
    assert re.search(r"(?s)2 places.*demo\.f.*demo\.g.*--replace", refusal(caught.value))
    assert len(events(database)) == 3


def test_snapshots_of_one_source_are_recorded_together_or_not_at_all(database):
    record(database, snapshot("1.1", F))
    with pytest.raises(Contradiction):
        Recorder(database, Author("ci")).record([snapshot("1.0", G), snapshot("1.1", G)])
    assert len(events(database)) == 2


def test_replace_supersedes_what_it_contradicts_and_keeps_the_rest(database):
    record(database, snapshot("1.0", F, G), snapshot("1.0", F, covers={}, name="hunks"))
    (receipt,) = record(database, snapshot("1.0", F, name="right"), replace=True, reason="no g")
    sources = answers(database)["demo"]["release", "1.0"][2]
    assert (receipt.outcome, [each.name for each in sources]) == ("replaced", ["right", "hunks"])
    assert presence(database, "demo.g") == {"1.0": Presence.ABSENT}
    assert events(database)[-1].reason == "no g"


def test_replace_with_a_recorded_source_drops_the_build_that_differs(database):
    right = snapshot("1.0", F, build=LINUX)
    record(database, right, snapshot("1.0", F, G, build=WINDOWS))
    record(database, right, replace=True, reason="a stray wheel")
    assert presence(database, "demo.g") == {"1.0": Presence.ABSENT}


def test_replace_takes_another_reading_of_the_same_bytes(database):
    record(database, snapshot("1.0", F, G, sha256="a"))
    record(database, snapshot("1.0", F, sha256="a"), replace=True, reason="misread")
    assert presence(database, "demo.g") == {"1.0": Presence.ABSENT}


@pytest.mark.parametrize("reason", [None, " "])
def test_a_correction_needs_a_reason(database, reason):
    record(database, snapshot("1.0", F))
    with pytest.raises(BadInput, match="--reason"):
        record(database, snapshot("1.0", G), replace=True, reason=reason)
    with pytest.raises(BadInput, match="--reason"):
        Recorder(database, Author("ci", reason)).withdraw("demo", "1.0")


def test_a_newer_reader_corrects_a_release_and_is_no_change_in_the_framework(database):
    misread = snapshot("1.1", F, sha256="a")
    record(database, snapshot("1.0", WIDER_F), misread)
    assert answers(database)["demo"]["history", "demo.f"]
    (receipt,) = record(database, snapshot("1.1", WIDER_F, sha256="a", reader_version=2))
    assert receipt.outcome == "replaced"
    assert "newer reader" in events(database)[-1].reason
    assert record(database, misread)[0].outcome == "unchanged"
    assert answers(database)["demo"]["history", "demo.f"] == []


@pytest.mark.parametrize("days", [(None, "2025-05-01"), ("2025-05-01", None)])
def test_a_source_has_its_upload_date_whichever_copy_came_first(database, days):
    record(database, *(snapshot("1.0", F, day=day) for day in days))
    assert released_at(database, "1.0") == MAY
    record(database, snapshot("1.0", F, sha256=snapshot("1.0", F).source.sha256, reader_version=2))
    assert released_at(database, "1.0") == MAY


def test_a_stated_date_overrides_the_sources_and_moves_a_release_to_another_line(database):
    days = {"1.0": "2025-01-01", "1.0.1": "2025-02-01", "1.1": "2025-03-01"}
    record(database, *(snapshot(version, F, day=day) for version, day in days.items()))
    recorder = Recorder(database, Author("ci"))
    assert recorder.date("demo", "1.0.1", MAY)
    assert not recorder.date("demo", "1.0.1", MAY)
    assert answers(database)["demo"]["previous",] == {"1.0": None, "1.0.1": "1.0", "1.1": "1.0"}


def test_a_withdrawn_release_leaves_the_answers_but_stays_good_as_a_base(database):
    middle = snapshot("1.1", F, G)
    record(database, snapshot("1.0", F), middle, snapshot("1.2", F, G))
    before = answers(database)
    recorder = Recorder(database, Author("ci", "wrong file"))
    recorder.withdraw("Demo", "1.1.0")
    assert presence(database, "demo.g") == {"1.0": Presence.ABSENT, "1.2": Presence.PRESENT}
    with pytest.raises(NotFound):
        recorder.withdraw("demo", "1.1")
    record(database, middle)
    assert answers(database) == before


def test_spellings_of_a_project_are_one_project(database):
    record(database, snapshot("1.0", F, project="My_Demo"), snapshot("1.1", F, project="my-demo"))
    assert list(answers(database)) == ["my-demo"]


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    "bad",
    [
        snapshot("1.0", function("demo.a\0b")),
        snapshot("1.0", function("demo." + "a" * 500)),
        snapshot("1.0", function("demo.*")),
        snapshot("1.0\n", F),
        snapshot("1.0", F, project=" "),
        snapshot("1.0", function("demo.f", attributes={"a": float("nan")})),
        snapshot("1.0", function("demo.f", attributes={"a": {1, 2}})),
        snapshot("1.0", function("demo.f", attributes=nested(200))),
    ],
)
def test_what_could_not_be_read_back_is_refused(database, bad):
    with pytest.raises(BadInput, match="cannot be recorded"):
        record(database, bad)
    assert events(database) == []


def test_any_text_in_a_definition_or_a_warning_survives(database):
    odd = "\0 \ud800 \N{SNOWMAN} '; DROP TABLE events; -- \\N \t"
    (signature,) = F.signatures
    parameter = signature.parameters[0].changed(name=odd, default=odd)
    definition = F.changed(
        signatures=(signature.changed(parameters=(parameter,)),), attributes={odd: [odd, 2**70]}
    )
    source = snapshot("1.0").source.changed(name=odd, warnings=(odd,))
    record(database, replace(snapshot("1.0", definition), source=source))
    found = answers(database)["demo"]
    assert found["states", "demo.f"]["1.0"].definition == definition
    assert found["release", "1.0"][2] == [source]


def test_attribute_keys_that_are_numbers_become_text(database):
    record(database, snapshot("1.0", function("demo.f", attributes={"a": {2: "x", 10: "y"}})))
    state = answers(database)["demo"]["states", "demo.f"]["1.0"]
    assert state.definition.attributes == {"a": {"2": "x", "10": "y"}}


def test_paths_that_look_like_array_syntax_are_looked_up_as_text(database):
    paths = ['demo."a"', "demo.b\\", "demo.{c,d}", "demo.e f", "NULL", "demo.\N{SNOWMAN}"]
    record(database, snapshot("1.0", *map(function, paths)))
    with database.reading() as connection:
        for asked in (paths, paths[:1], []):
            assert {row.path for row in queries.rows_at_paths(connection, asked)} == set(asked)


def test_a_source_that_shows_other_names_is_not_stored_against_the_first(database):
    schemas = snapshot("1.0", function("npu::f"), covers={"": True, "demo": False})
    _, receipt = record(database, schemas, snapshot("1.0", F, G, covers={"": True, "npu::": False}))
    assert (receipt.base, receipt.unseen) == (None, 0)
