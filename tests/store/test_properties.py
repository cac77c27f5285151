"""Generated release histories, seen through sources of every extent and ingested in any order."""

import os
from dataclasses import replace
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.model.changes.net_changes import Side, net_changes
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import written_path
from catalog.model.releases.presence import look_up
from catalog.store.audit.verifying import verify
from catalog.store.read import replay
from tests.store.audit.tampering import cut_after
from tests.store.story import answers
from tests.support.snapshots import function, klass, method, module, primitive, record, snapshot

EXAMPLES = int(os.environ.get("OPCAT_TEST_EXAMPLES", 15))
VERSIONS = ["1.0", "1.0.post1", "1.1rc1", "1.1", "1.1.post2", "2.0"]
DAYS = [None, "2025-01-01", "2025-02-01", "2025-03-01"]
SCOPES = ["demo.a", "demo.b", "demo.b.Base", "demo.a.f"]
ALIASES = {"demo.f": ["demo.a.f", "demo.b.f"], "demo.Op": ["demo.a.Op"], "demo.a.g": ["demo.b.f"]}
CHILD = {"bases": ("demo.b.Base",), "mro": ("demo.b.Base",)}
VARIANTS = [
    [function("demo.a.f", "x"), function("demo.a.f", "x, y=1"), function("demo.a.f", "z")],
    [function("demo.b.f", "x"), function("demo.b.f", "x", "x, *, out", deprecated=True)],
    [
        primitive("demo.a.Op", targets=("CPU",), attributes={"cost": 1}),
        primitive("demo.a.Op", targets=("CPU",), attributes={"cost": 1.0}),
        primitive("demo.a.Op", "axis=0", targets=("CPU", "NPU"), attributes={"cost": True}),
    ],
    [klass("demo.b.Base"), klass("demo.b.Base", "name")],
    [method("demo.b.Base.run", "x"), method("demo.b.Base.run", "x, fast=False")],
    [klass("demo.a.Child"), klass("demo.a.Child", **CHILD)],
    [method("demo.a.Child.run", "x")],
    [function("demo.a._hidden")],
]
PATHS = [*(each[0].defined_at for each in VARIANTS), *ALIASES]
MODULES = [
    [module("demo")],
    [module("demo.a"), module("demo.a", names={"g": "demo.b.f"})],
    [module("demo.b")],
]


def within(path, scope):
    return f"{path}.".startswith(f"{scope}.")


@st.composite
def sources_of(draw, version):
    """Sources that agree, since each shows a part of the same release."""
    chosen = [draw(st.sampled_from([*variants, None])) for variants in VARIANTS]
    there = {each.defined_at for each in chosen if each}
    definitions = [
        each
        for each in chosen
        if each
        and (each.kind is not OpKind.METHOD or each.defined_at.rpartition(".")[0] in there)
        and there.issuperset(each.mro)
    ]
    there = {each.defined_at for each in definitions}
    targets = {alias: draw(st.sampled_from([*each, None])) for alias, each in ALIASES.items()}
    modules = [draw(st.sampled_from(variants)) for variants in MODULES]
    aliases = {alias: target for alias, target in targets.items() if target in there}
    whole = snapshot(version, *modules, *definitions, aliases=aliases)

    def source(extent):
        scope = draw(st.sampled_from(SCOPES))
        inside = {path: e for path, e in whole.entries.items() if within(path, scope)}
        outside = {path: e for path, e in whole.entries.items() if path not in inside}
        names = {
            path: entry._replace(definition=Definition(OpKind.NAME, entry.definition.defined_at))
            for path, entry in inside.items()
            if entry.definition.kind is OpKind.FUNCTION
        }
        entries, covers, build = {
            "whole": (whole.entries, None, "py3-none-linux_x86_64"),
            "other build": (outside, None, "py3-none-win_amd64"),
            "unparsed file": (outside, {"": True, scope: False}, "py3-none-macosx_arm64"),
            "one scope": (inside, {scope: True}, None),
            "names only": (names, {}, None),
        }[extent]
        day = draw(st.sampled_from(DAYS))
        frame = snapshot(version, covers=covers, day=day, build=build, name=f"{version} {extent}")
        return replace(frame, entries=entries)

    builds = st.sampled_from(["whole", "other build", "unparsed file"])
    parts = st.sampled_from(["whole", "unparsed file", "one scope", "names only"])
    extents = draw(
        st.one_of(*(st.lists(s, min_size=1, max_size=3, unique=True) for s in (builds, parts)))
    )
    return [source(extent) for extent in extents]


@st.composite
def histories(draw):
    versions = draw(st.lists(st.sampled_from(VERSIONS), min_size=2, max_size=4, unique=True))
    return [source for version in versions for source in draw(sources_of(version))]


def test_replaying_the_log_gives_back_each_snapshot_exactly(database):
    @settings(max_examples=EXAMPLES)
    @given(histories().flatmap(st.permutations), st.booleans())
    def check(snapshots, in_one_run):
        cut_after(database, 0)
        for run in [snapshots] if in_one_run else [[each] for each in snapshots]:
            record(database, *run)
        with database.reading() as connection:
            recorded = replay.current_inventory(connection).snapshots.values()
            for given_, stored in zip(snapshots, recorded, strict=True):
                entries, coverage = replay.replay(connection, stored)
                # By repr, since 1, 1.0 and True are equal.
                assert repr(sorted(entries.items())) == repr(sorted(given_.entries.items()))
                assert (coverage, stored.source) == (given_.coverage, given_.source)
                assert stored.released_at == given_.released_at
        assert verify(database).findings == []

    check()


def test_any_order_of_ingestion_gives_the_same_answers(database):
    @settings(max_examples=EXAMPLES)
    @given(histories(), st.data())
    def check(snapshots, data):
        found = []
        for order in (snapshots, snapshots[::-1], data.draw(st.permutations(snapshots))):
            cut_after(database, 0)
            record(database, *order)
            found.append(answers(database, PATHS)["demo"])
        for other in found[1:]:
            assert other.keys() == found[0].keys()
            for question, answer in found[0].items():
                assert other[question] == answer, question

    check()


def test_the_store_answers_as_the_snapshots_themselves_do(database):
    @settings(max_examples=EXAMPLES)
    @given(histories().flatmap(st.permutations))
    def check(snapshots):
        only = {each.release: each for each in snapshots}
        cut_after(database, 0)
        record(database, *only.values())
        found = answers(database, PATHS)["demo"]
        paths = [*PATHS, "demo.a", "demo.b"]
        states = {v: {path: look_up(each, path) for path in paths} for v, each in only.items()}
        for path in PATHS:
            assert found["states", path] == {v: states[v][path] for v in only}
        for old, new in permutations(only, 2):
            stored = {written_path(path) for v in (old, new) for path in only[v].entries} & {*paths}
            sides = (Side(v, {path: states[v][path] for path in stored}) for v in (old, new))
            assert found["changes", old, new] == net_changes("demo", *sides)

    check()
