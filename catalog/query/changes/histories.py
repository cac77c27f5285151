"""The changes of one op, release by release."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.history import ReleaseStep, steps
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import MEMBER_KINDS
from catalog.model.ops.paths import short_name
from catalog.model.releases.presence import State
from catalog.query.changes.inheritance import left_to_foreign_bases
from catalog.query.changes.sides import changes_at, is_abstract, stored_in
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
    doubtful = _doubtful_members(loader, timelines)
    work = []
    for op, timeline in paced(timelines.items()):
        releases = op.project.releases
        found = list(steps(op.project.lineage, timeline))
        for version, previous in op.project.lineage.previous.items() if doubtful else ():
            gone = (releases[version], op.path) in doubtful
            came = previous and (releases[previous], op.path) in doubtful
            if previous and (gone or (came and is_abstract(timeline[version]))):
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
        op = each.op
        result[op] += [
            change.under(op.path)
            for change in changes_at(loader, states, each.releases, family, doubtful, fold=False)
            if op.path in change.paths and each.step.includes(change.difference)
        ]
    return result


def _doubtful_members(loader: Loader, timelines: Mapping[Op, Timeline]) -> dict[ReleasePath, State]:
    return left_to_foreign_bases(
        loader,
        {
            (op.project.releases[version], op.path): state
            for op, timeline in timelines.items()
            for version, state in timeline.items()
        },
        (
            (op.project.releases[previous], op.project.releases[version], op.path)
            for op in timelines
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
