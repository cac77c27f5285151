"""Gathering the states of a set of paths in two releases."""

from collections.abc import Collection, Mapping

from catalog.model.changes.net_changes import Side
from catalog.model.log.inventory import Release
from catalog.model.ops.paths import is_module_key
from catalog.model.releases.presence import State
from catalog.query.loading.loader import Loader, ReleasePath


def sides(
    states: Mapping[ReleasePath, State],
    old: Release,
    new: Release,
    paths: Collection[str],
    doubtful: Mapping[ReleasePath, State],
) -> tuple[Side, Side]:
    before, after = ({path: states[release, path] for path in paths} for release in (old, new))
    deleted = {
        path: state
        for (release, path), state in doubtful.items()
        if release is new and path in after
    }
    return Side(old.version, before), Side(new.version, after | deleted, deleted.keys())


def stored_in(loader: Loader, releases: Collection[Release], paths: Collection[str]) -> set[str]:
    """Rows found by digest or name are of any release, and a third one must not sway an answer."""
    loader.load_paths(paths)
    return {
        path
        for release in releases
        for path in paths
        if loader.stored_row(release, path) and not is_module_key(path)
    }
