"""The changes at a set of paths between two releases, with what else their severity needs."""

from collections.abc import Collection, Mapping

from catalog.model.changes.change import Change
from catalog.model.changes.net_changes import Side, net_changes
from catalog.model.changes.rules.members import concerns_its_class
from catalog.model.log.inventory import Release
from catalog.model.ops.paths import is_module_key, parent
from catalog.model.releases.presence import State
from catalog.query.changes.stubs import held_against_schemas
from catalog.query.loading.loader import Loader, ReleasePath


def changes_at(
    loader: Loader,
    states: Mapping[ReleasePath, State],
    releases: tuple[Release, Release],
    paths: Collection[str],
    doubtful: Mapping[ReleasePath, State],
    *,
    fold: bool = True,
) -> list[Change]:
    """`doubtful` is what `left_to_foreign_bases` returns."""
    old, new = releases
    before, after = ({path: states[release, path] for path in paths} for release in releases)
    deleted = set()
    for release, path in doubtful:
        if release is new and path in after:
            after[path] = doubtful[release, path]
            deleted.add(path)
        elif release is old and path in after and is_abstract(after[path]):
            before[path] = doubtful[release, path]
    owners = {
        parent(path)
        for path, state in after.items()
        if concerns_its_class(path, before[path].definition, state.definition)
    }
    classes = loader.states([(release, path) for release in releases for path in owners])
    was, now = ({path: classes[release, path] for path in owners} for release in releases)
    sides = Side(old.version, before, (), was), Side(new.version, after, deleted, now)
    return held_against_schemas(loader, old, new, net_changes(new.project, *sides, fold=fold))


def is_abstract(state: State) -> bool:
    return state.definition is not None and state.definition.abstract


def stored_in(loader: Loader, releases: Collection[Release], paths: Collection[str]) -> set[str]:
    """Rows found by digest or name are of any release, and a third one must not sway an answer."""
    loader.load_paths(paths)
    return {
        path
        for release in releases
        for path in paths
        if loader.stored_row(release, path) and not is_module_key(path)
    }
