"""A member is stored once, and answers as if it were stored at every path of its class."""

from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.model.changes.change import ChangeFilter
from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import parent, short_name
from catalog.query import names
from catalog.query.calls import callers
from catalog.query.catalog import Catalog
from catalog.query.changes import between
from catalog.query.changes.across import changes_across
from catalog.query.log import EventFilter
from catalog.query.ops import Op
from catalog.store.audit.rebuilding import rebuild
from catalog.store.audit.verifying import verify
from catalog.store.read import replay
from catalog.store.write import recording
from tests.store.audit.tampering import cut_after
from tests.store.story import answers
from tests.store.test_properties import EXAMPLES
from tests.support.snapshots import function, klass, method, module, record, snapshot

PLACES = ["demo.Cell", "demo._impl.Cell", "demo.nn.Cell", "demo.nn.Zelle_ü"]
MEMBERS = ["run", "_step", "LIMIT", "gone", "Options", "Options.check"]
PATHS = [
    *PLACES,
    *(f"{cls}.{name}" for cls in [*PLACES, "demo.Heir"] for name in MEMBERS),
]
NAMES = ["run", "Cell.run", "nn.Cell._step", "Zelle_ü.run", "Options.check", "LIMIT", "fast", "ru"]
MODULES = [module("demo"), module("demo._impl"), module("demo.nn")]


def with_members(made):
    """Each member at every path of its class, as the Python reader lists them."""
    entries = dict(made.entries)
    for path, (cls, public) in made.entries.items():
        for below, (member, _) in made.entries.items():
            rest = below.removeprefix(cls.defined_at)
            if cls.kind is OpKind.CLASS and below.startswith(f"{cls.defined_at}."):
                entries[path + rest] = Entry(member, public and "._" not in rest)
    return replace(made, entries=entries)


def release(version, *parameters, places=PLACES):
    home, *others = places
    members = [method(f"{home}.run", *parameters), method(f"{home}._step")]
    aliases = dict.fromkeys(others, home)
    return with_members(snapshot(version, *MODULES, klass(home), *members, aliases=aliases))


@st.composite
def sources(draw, version, build):
    def one_of(*options):
        return draw(st.sampled_from(options))

    home, *others = draw(st.lists(st.sampled_from(PLACES), min_size=1, unique=True))
    run, nested = f"{home}.run", f"{home}.Options"
    definitions = [
        klass(home, one_of("", "name")),
        one_of(method(run, "x"), method(run, "x, fast=False", calls=("aclnnRun",)), None),
        one_of(method(f"{home}._step"), None),
        one_of(*(Definition(OpKind.CONSTANT, f"{home}.LIMIT", value=v) for v in "12"), None),
        one_of(method(f"{home}.gone"), Definition(OpKind.TOMBSTONE, f"{home}.gone"), None),
        *one_of([], [klass(nested), method(f"{nested}.check", one_of("", "fast"))]),
        one_of(klass("demo.Heir"), klass("demo.Heir", bases=(home,), mro=(home,))),
    ]
    covers = one_of(None, None, {"": True, "demo.nn": False})
    aliases = dict.fromkeys(others, home)
    made = snapshot(
        version, *MODULES, *filter(None, definitions), aliases=aliases, covers=covers, build=build
    )
    entries = dict(with_members(made).entries)
    # A source need not be regular: a path may lack a member, or have one of its own.
    odd = one_of(*(path for path in PATHS if parent(path) in PLACES))
    match one_of("regular", "regular", "lacks", "differs", "hides"):
        case "lacks" if short_name(odd) != "Options":
            entries.pop(odd, None)
        case "differs" if parent(odd) in entries:
            entries[odd] = Entry(function(odd, "patched"))
        case "hides" if odd in entries:
            entries[odd] = entries[odd]._replace(public=False)
    return replace(made, entries=entries)


@st.composite
def histories(draw):
    builds = [("1.0", "linux"), ("1.1", "linux"), ("1.1", "win32"), ("2.0", "linux")]
    chosen = draw(st.lists(st.sampled_from(builds), min_size=2, unique=True))
    return [draw(sources(version, f"py3-none-{system}")) for version, system in chosen]


def record_in_full(database, *snapshots):
    """As formats 1 and 2 did."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "compacted", lambda manifest, *_: manifest)
        return record(database, *snapshots)


def all_answers(database):
    found = answers(database, PATHS)["demo"]

    def ask(question, *arguments):
        # In a request of its own, so that it cannot lean on what another loaded.
        with Catalog(database).session() as session:
            found[question.__name__, *arguments] = question(session.view(), *arguments)

    def matches(view, name):
        return [op.path for op in names.best_matches(view.loader, view.inventory.projects, name)]

    def resolved(view):
        ops = names.resolve(view.loader, view.inventory.projects, NAMES)
        return {name: [op.path for op in each] for name, each in ops.items()}

    def search(view, name):
        return [(hit.op.path, *hit[1:]) for hit in view.search(name)]

    def log(view, name):
        events = view.events(view.select_events(EventFilter(op=name)).after(0, 100))
        return {view.snapshot_of(each).source.name for each in events}

    def relatives(view, path):
        op = Op(view.inventory.project("demo"), path)
        others = [view.other_paths(op, each) for each in op.project.releases.values()]
        return [[(r.op.path, *r[1:]) for r in each] for each in [*others, view.namesakes(op)]]

    def called_by(view):
        return [op.path for op in callers(view, ["aclnnRun"])["aclnnRun"]]

    def about(view, subject):
        return list(changes_across(view, None, ChangeFilter(subject=subject)))

    def evidence(view):
        releases = view.inventory.project("demo").releases.values()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(between, "_WORTH_READING_WHOLE", 0)
            pairs = permutations(releases, 2)
            changes = [
                c for pair in pairs for c in view.changes(*pair, ChangeFilter(internal=True))
            ]
        view.expect_changes(changes)
        return [(each, view.snapshot_of(view.evidence(each)).source.name) for each in changes]

    for name in NAMES:
        for question in (matches, search, log):
            ask(question, name)
    for place in PLACES:
        ask(relatives, f"{place}.run")
    ask(about, "fast")
    for question in (resolved, called_by, evidence):
        ask(question)
    return found


def test_every_answer_is_as_if_members_were_stored_at_every_path(database):
    @settings(max_examples=EXAMPLES)
    @given(histories(), st.integers(0, 2))
    def check(snapshots, older):
        cut_after(database, 0)
        receipts = record_in_full(database, *snapshots)
        expected = all_answers(database)
        cut_after(database, 0)
        older = min(older, len(snapshots) - 1)
        mixed = record_in_full(database, *snapshots[:older]) + record(database, *snapshots[older:])
        assert mixed == receipts
        for question, answer in all_answers(database).items():
            assert answer == expected[question], question
        with database.reading() as connection:
            recorded = replay.current_inventory(connection).snapshots.values()
            for source, stored in zip(snapshots, recorded, strict=True):
                assert replay.replay(connection, stored).entries == source.entries
        assert verify(database).findings == []

    check()


def logged_paths(database, version):
    with Catalog(database).session() as session:
        view = session.view()
        events = view.events(view.select_events(EventFilter(release=version)).after(0, 100))
        return [each.op for each in events if each.op and not each.op.endswith("*")]


def test_a_member_and_its_change_are_one_event_each(database):
    first, second = record(database, release("1.0", "x"), release("1.1", "x, y"))
    assert (first.ops, first.added, second.changed) == (12, 12, 4)
    assert logged_paths(database, "1.0") == sorted([*PLACES, "demo.Cell.run", "demo.Cell._step"])
    assert logged_paths(database, "1.1") == ["demo.Cell.run"]
    before = answers(database)
    rebuild(database)
    assert answers(database) == before


def test_a_release_that_changes_nothing_adds_nothing_to_an_older_catalog(database):
    record_in_full(database, release("1.0", "x"))
    record(database, release("1.1", "x"))
    assert logged_paths(database, "1.1") == []
    assert answers(database)["demo"]["changes", "1.0", "1.1"] == []


@pytest.mark.parametrize("record_first", [record, record_in_full])
def test_a_second_source_does_not_contradict_the_first(database, record_first):
    first = release("1.0", "x")
    record_first(database, first)
    second = replace(first, source=first.source.changed(name="sdist", sha256="0" * 64))
    assert [each.outcome for each in record(database, first, second)] == ["unchanged", "recorded"]
