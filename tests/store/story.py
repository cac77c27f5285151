"""A small catalog with every type of event, and all that a catalog answers as plain values."""

from datetime import UTC, datetime
from itertools import permutations

from catalog.model.changes.change import ChangeFilter
from catalog.query.catalog import Catalog
from catalog.query.listing import OpFilter
from catalog.query.ops import Op
from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, klass, method, module, primitive, record, snapshot

ADD = function("demo.add", "x, y", calls=("aclnnAdd",))
OLD = function("demo.old", "x")
CELL = [klass("demo.Cell"), method("demo.Cell.train", "mode=True")]
EMPTY = primitive("demo.Empty", call="input", targets=("CPU",), attributes={"cost": 1.5})
PINNED = primitive("demo.Empty", call="input, pin=False", targets=("CPU", "NPU"))

FIRST = snapshot("1.0", module("demo"), ADD, OLD, EMPTY, *CELL, day="2025-01-10")
SECOND = snapshot(
    "1.1", module("demo"), ADD, PINNED, *CELL, aliases={"demo.plus": "demo.add"}, day="2025-03-01"
)
THIRD = snapshot(
    "1.2",
    module("demo", names={"version": None}),
    PINNED,
    *CELL,
    covers={"": True, "demo.add": False},
    warnings=("demo/add.py could not be parsed",),
)


def begin_story(database):
    """Acts at 1-7 and 8-11."""
    record(database, FIRST, SECOND, actor="ci")


def finish_story(database):
    record(database, THIRD, actor="backfill")
    record(database, snapshot("0.1", function("other.f", "é='\\0'"), project="other"))
    Recorder(database, Author("ci")).date("demo", "1.2", datetime(2025, 6, 1, tzinfo=UTC))
    record(database, snapshot("9.9", ADD))
    Recorder(database, Author("auditor", "wrong file")).withdraw("demo", "9.9")
    corrected = snapshot("0.1", function("other.f", "x"), project="other")
    record(database, corrected, reason="a typo\nin the source", replace=True)


def tell_story(database):
    begin_story(database)
    finish_story(database)


def answers(database, more_paths=(), catalog=None):
    with (catalog or Catalog(database)).session() as session:
        view = session.view()
        return {
            name: _project_answers(view, project, more_paths)
            for name, project in view.inventory.projects.items()
        }


def _project_answers(view, project, more_paths):
    releases = list(project.releases.values())
    listings = view.listings(releases, OpFilter())
    paths = sorted({row.path for rows in listings.values() for row in rows}.union(more_paths))
    ops = [Op(project, path) for path in paths]
    view.expect_ops(ops)
    found = {("previous",): project.lineage.previous}
    for release in releases:
        sources = [each.source for each in release.snapshots]
        found["release", release.version] = (release.released_at, release.complete, sources)
        found["ops", release.version] = [(r.path, r.kind, r.public) for r in listings[release]]
    for old, new in permutations(releases, 2):
        changes = view.changes(old, new, ChangeFilter(internal=True))
        found["changes", old.version, new.version] = changes
    for op in ops:
        lifetimes = {name: view.parameter(op, name) for name in view.parameter_names(op)}
        lifetimes[""] = view.lifetime(op)
        found["states", op.path] = view.timeline(op)
        found["history", op.path] = view.history(op)
        found["lifetimes", op.path] = {k: v and (v.known, v.spans) for k, v in lifetimes.items()}
    return found
