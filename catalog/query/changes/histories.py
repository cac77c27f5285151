"""The changes of one op, release by release."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.history import ReleaseStep, steps
from catalog.model.changes.net_changes import net_changes
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import MEMBER_KINDS
from catalog.model.ops.paths import short_name
from catalog.model.releases.presence import State
from catalog.query.changes.inheritance import left_to_foreign_bases
from catalog.query.changes.sides import sides, stored_in
from catalog.query.loading.loader import Loader, ReleasePath
from catalog.query.ops import Op, Timeline
from catalog.runtime.pacing import paced
from catalog.store.read import queries
from catalog.store.read.rows import term


class _Comparison(NamedTuple):
    op: Op
    timeline: Timeline
    step: ReleaseStep

    @property
    def releases(self) -> tuple[Release, Release]:
        releases = self.op.project.releases
        return releases[self.step.old], releases[self.step.new]


def histories(loader: Loader, timelines: Mapping[Op, Timeline]) -> dict[Op, list[Change]]:
    """Oldest first, each change under the op's own path."""
    doubtful = _deleted_members(loader, timelines)
    work = []
    for op, timeline in paced(timelines.items()):
        releases = op.project.releases
        found = list(steps(op.project.lineage, timeline))
        for version, previous in op.project.lineage.previous.items() if doubtful else ():
            if previous and (releases[version], op.path) in doubtful:
                found.append(ReleaseStep(previous, version))
                found.sort(key=lambda step: op.project.lineage.versions.index(step.new))
        work += [_Comparison(op, timeline, step) for step in found]
    families = _families(loader, work)
    states = loader.states(
        {
            place
            for each, family in zip(work, families, strict=True)
            for place in product(each.releases, family)
        }
    )
    result: dict[Op, list[Change]] = {op: [] for op in timelines}
    for each, family in paced(zip(work, families, strict=True)):
        op, both = each.op, sides(states, *each.releases, family, doubtful)
        result[op] += [
            change.under(op.path)
            for change in net_changes(op.project.name, *both, fold=False)
            if op.path in change.paths and each.step.includes(change.difference)
        ]
    return result


def _deleted_members(loader: Loader, timelines: Mapping[Op, Timeline]) -> dict[ReleasePath, State]:
    return left_to_foreign_bases(
        loader,
        (
            (timeline[previous], timeline[version], (op.project.releases[version], op.path))
            for op, timeline in timelines.items()
            for version, previous in op.project.lineage.previous.items()
            if previous
        ),
    )


def _families(loader: Loader, work: list[_Comparison]) -> list[set[str]]:
    """For each op, the paths that share its definition, and namesakes that it may have moved to."""
    digests: list[set[str]] = []
    movable: list[bool] = []
    for each in work:
        ends = [(release, each.timeline[release.version]) for release in each.releases]
        present = [(release, state) for release, state in ends if state.definition]
        digests.append({d for r, s in present for d in loader.digests(r, s.stored_at or "")})
        kinds = {state.definition.kind for _, state in present if state.definition}
        movable.append(len(present) == 1 and kinds.isdisjoint(MEMBER_KINDS))
    wanted = set[str]().union(*digests)
    related = queries.rows_with_digests(loader.connection, wanted) if wanted else []
    if names := {
        term(short_name(each.op.path)) for each, may in zip(work, movable, strict=True) if may
    }:
        namesakes = queries.rows_with_terms(loader.connection, names)
        related += [row for row in namesakes if row.digest and row.kind not in MEMBER_KINDS]
    by_digest, by_name = defaultdict(set), defaultdict(set)
    for row in loader.at_every_path(related):
        by_digest[row.project, row.digest].add(row.path)
        if row.digest and row.kind not in MEMBER_KINDS:
            by_name[row.project, short_name(row.path)].add(row.path)
    candidates = [
        set[str]().union(
            *(by_digest[op.project.name, digest] for digest in own),
            by_name[op.project.name, short_name(op.path)] if may else (),
        )
        for (op, *_), own, may in zip(work, digests, movable, strict=True)
    ]
    return [
        {each.op.path} | stored_in(loader, each.releases, paths)
        for each, paths in zip(work, candidates, strict=True)
    ]
