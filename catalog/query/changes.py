"""Changes between two releases, and the changes of one op."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import product

from catalog.model.changes.change import Change
from catalog.model.changes.history import steps
from catalog.model.changes.net_changes import Side, net_changes
from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS
from catalog.model.ops.paths import is_module_key, short_name
from catalog.model.releases.presence import UNKNOWN, Presence, State
from catalog.query.loading.loader import Loader, Place
from catalog.query.ops import Op, Timeline
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term


def between(loader: Loader, inventory: Inventory, old: Release, new: Release) -> list[Change]:
    return at_paths(loader, old, new, _touched_paths(loader, inventory, old, new))


def at_paths(loader: Loader, old: Release, new: Release, touched: Iterable[str]) -> list[Change]:
    """Only the paths whose stored states differ are read, with the aliases of what came or went."""
    candidates = set(touched)
    loader.load_paths(candidates)
    ends = {path: (_digests(loader, old, path), _digests(loader, new, path)) for path in candidates}
    paths = {path for path, (before, after) in ends.items() if before != after}
    one_sided = {path for path in paths if not all(ends[path])}
    # Most of those are methods, which need no look if their whole class came or went.
    members = {path for path in one_sided if path.rpartition(".")[0] in one_sided}
    states = loader.states(list(product({old, new}, one_sided - members)))
    paths -= {path for path in members if _class_came_or_went(states, old, new, path)}
    digests = {digest for path in paths & one_sided for end in ends[path] for digest in end}
    aliases = {row.path for row in _rows_with(loader, digests) if row.project == new.project}
    paths |= _stored_in(loader, (old, new), aliases)
    states |= loader.states([each for each in product({old, new}, paths) if each not in states])
    return net_changes(new.project, *_sides(states, old, new, paths))


def histories(loader: Loader, timelines: Mapping[Op, Timeline]) -> dict[Op, list[Change]]:
    """Oldest first, each change under the op's own path."""
    work = [
        (op, step, op.project.releases[step.old], op.project.releases[step.new])
        for op, timeline in timelines.items()
        for step in steps(op.project.lineage, timeline)
    ]
    families = _families(loader, [(op, timelines[op], old, new) for op, _, old, new in work])
    states = loader.states(
        {
            (release, path)
            for (_, _, *releases), family in zip(work, families, strict=True)
            for release, path in product(releases, family)
        }
    )
    result: dict[Op, list[Change]] = {op: [] for op in timelines}
    for (op, step, old, new), family in zip(work, families, strict=True):
        changes = net_changes(op.project.name, *_sides(states, old, new, family), fold=False)
        result[op] += [
            change.under(op.path)
            for change in changes
            if op.path in change.paths and step.includes(change.difference)
        ]
    return result


def evidence(loader: Loader, places: Collection[Place]) -> dict[Place, int]:
    """The position of the event that gave a path its state, else of the release's source."""
    positions = {}
    for (release, path), state in loader.states(places).items():
        if state.stored_at:
            row = loader.stored_row(release, state.stored_at)
        else:
            row = next(filter(None, (loader.row(each, path) for each in release.snapshots)), None)
        positions[release, path] = row.position if row else release.snapshots[0].position
    return positions


def _touched_paths(loader: Loader, inventory: Inventory, old: Release, new: Release) -> set[str]:
    """Paths with an event in a snapshot that only one side builds on."""
    pairs = list(product(old.snapshots, new.snapshots))
    apart = {position for first, second in pairs for position in first.chain ^ second.chain}
    rows = loader.snapshot_rows([inventory.snapshots[position] for position in apart])

    def own_digests(ours: RecordedSnapshot, theirs: RecordedSnapshot) -> set[tuple[str, object]]:
        own = (row for position in sorted(ours.chain - theirs.chain) for row in rows[position])
        digests = {row.path: row.digest for row in own}
        if theirs.chain.isdisjoint(ours.chain) and not theirs.coverage.complete:
            # A partial source has nothing to say of most of a whole one.
            covers = theirs.coverage.covers
            return {(path, digest) for path, digest in digests.items() if covers(path)}
        return set(digests.items())

    return {
        path
        for first, second in pairs
        for path, _ in own_digests(first, second) ^ own_digests(second, first)
        if not is_module_key(path)
    }


def _class_came_or_went(
    states: Mapping[Place, State], old: Release, new: Release, member: str
) -> bool:
    ends = [states.get((release, member.rpartition(".")[0]), UNKNOWN) for release in (old, new)]
    absent = any(each.presence is Presence.ABSENT for each in ends)
    return absent and any(e.definition and e.definition.kind in CLASS_KINDS for e in ends)


def _digests(loader: Loader, release: Release, path: str) -> set[str]:
    rows = (loader.row(snapshot, path) for snapshot in release.snapshots)
    return {row.digest for row in rows if row and row.digest}


def _stored_in(loader: Loader, releases: Collection[Release], paths: set[str]) -> set[str]:
    """Rows found by digest or name are of any release, and a third one must not sway an answer."""
    loader.load_paths(paths)
    return {path for path in paths if any(loader.stored_row(each, path) for each in releases)}


def _rows_with(loader: Loader, digests: Collection[str]) -> list[OpRow]:
    return queries.rows_with_digests(loader.connection, digests) if digests else []


def _families(
    loader: Loader, comparisons: list[tuple[Op, Timeline, Release, Release]]
) -> list[set[str]]:
    """For each op, the paths that share its definition, and namesakes that it may have moved to."""
    digests: list[set[str]] = []
    movable: list[bool] = []
    for _, timeline, *releases in comparisons:
        ends = [(release, timeline[release.version]) for release in releases]
        present = [(release, state) for release, state in ends if state.definition]
        digests.append({d for r, s in present for d in _digests(loader, r, s.stored_at or "")})
        kinds = {state.definition.kind for _, state in present if state.definition}
        movable.append(len(present) == 1 and kinds.isdisjoint(MEMBER_KINDS))
    related = _rows_with(loader, set().union(*digests))
    if names := {
        term(short_name(op.path)) for (op, *_), may in zip(comparisons, movable, strict=True) if may
    }:
        related += queries.rows_with_terms(loader.connection, names)
    by_digest, by_name = defaultdict(set), defaultdict(set)
    for row in related:
        by_digest[row.project, row.digest].add(row.path)
        if row.digest and row.kind not in MEMBER_KINDS:
            by_name[row.project, short_name(row.path)].add(row.path)
    candidates = [
        set[str]().union(
            *(by_digest[op.project.name, digest] for digest in own),
            by_name[op.project.name, short_name(op.path)] if may else (),
        )
        for (op, *_), own, may in zip(comparisons, digests, movable, strict=True)
    ]
    loader.load_paths(set().union(*candidates))
    return [
        {op.path} | _stored_in(loader, releases, paths)
        for (op, _, *releases), paths in zip(comparisons, candidates, strict=True)
    ]


def _sides(
    states: Mapping[Place, State], old: Release, new: Release, paths: Iterable[str]
) -> tuple[Side, Side]:
    paths = list(paths)
    before, after = (Side(r.version, {path: states[r, path] for path in paths}) for r in (old, new))
    return before, after
