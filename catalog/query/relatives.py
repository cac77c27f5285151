"""The ops that belong beside one: its definition's other paths, and its namesakes."""

from collections.abc import Mapping
from typing import NamedTuple

from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import MEMBER_KINDS, OPERATOR_KINDS
from catalog.model.ops.paths import module_key, parts, short_name, written_path
from catalog.query.loading.loader import Loader
from catalog.query.ops import Op, newest_row
from catalog.store.read.rows import OpRow, term


class Relative(NamedTuple):
    op: Op
    kind: str
    public: bool


def other_paths(loader: Loader, op: Op, release: Release) -> list[Relative]:
    """The stored paths that lead to the same definition in one release, the most public first."""
    stored_at = loader.states([(release, op.path)])[release, op.path].stored_at
    own = loader.stored_row(release, stored_at) if stored_at else None
    if own is None or own.digest is None:
        return []
    paths = loader.paths_with_digests([own.digest])
    rows = (loader.stored_row(release, path) for path in paths if written_path(path) != op.path)
    same = [row for row in rows if row and row.digest == own.digest]
    return [_relative(op.project, row) for row in sorted(same, key=_rank)]


def namesakes(loader: Loader, projects: Mapping[str, Project], op: Op) -> list[Relative]:
    """Other operators and public definitions of the same name, each under its best path."""
    name = short_name(op.path)
    ops = {
        Op(projects[row.project], row.path)
        for row in loader.rows_with_terms([term(name)])
        if _underscores(short_name(written_path(row.path))) == _underscores(name)
        if row.project in projects
    }
    rows = sorted(filter(None, (newest_row(loader, each) for each in ops)), key=_rank)
    loader.load_paths(own_paths := [op.path, module_key(op.path)])
    own = (row for path in own_paths for row in loader.rows(path))
    seen = {(row.project, row.digest) for row in own if row.project == op.project.name}
    found = []
    for row in rows:
        if (row.public or row.kind in OPERATOR_KINDS) and (row.project, row.digest) not in seen:
            seen.add((row.project, row.digest))
            found.append(row)

    def interest(row: OpRow) -> tuple[bool, bool, bool]:
        *_, newest = projects[row.project].releases.values()
        dated = loader.stored_row(newest, row.path) is None
        return dated, row.kind not in OPERATOR_KINDS, row.kind in MEMBER_KINDS

    return [_relative(projects[row.project], row) for row in sorted(found, key=interest)]


def _underscores(name: str) -> tuple[bool, bool]:
    """`add_` and `__add__` are not `add`, although search finds them by it."""
    return name.startswith("_"), name.endswith("_")


def _rank(row: OpRow) -> tuple[bool, int, str, str]:
    return not row.public, len(parts(row.path)), row.path, row.project


def _relative(project: Project, row: OpRow) -> Relative:
    return Relative(Op(project, written_path(row.path)), row.kind or "", bool(row.public))
