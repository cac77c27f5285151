"""Changes to a class that show in its bases, or hide behind them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from catalog.model.changes.rules.members import concerns_its_class
from catalog.model.log.inventory import Release
from catalog.model.ops.bases import foreign_bases
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import parent, short_name
from catalog.model.releases.presence import Presence, State
from catalog.query.changes.sides import stored_in
from catalog.query.loading.loader import Loader, ReleasePath
from catalog.runtime.pacing import paced
from catalog.store.read import queries


def inherited_paths(
    loader: Loader, old: Release, new: Release, touched: Collection[str]
) -> dict[str, list[str]]:
    """The paths at which public classes may inherit otherwise from private ones than they did.

    Each has the members behind it: touched ones, and all of a base that a class gained or lost.
    """
    if not any("." in path for path in touched):
        return {}
    before, after = (private_bases(loader, release) for release in (old, new))
    heirs, switched = defaultdict(list), defaultdict(list)
    for heir in before.keys() & after.keys():
        for base in before[heir] | after[heir]:
            heirs[base].append(heir)
        for base in before[heir] ^ after[heir]:
            switched[base].append(heir)
    inherited = defaultdict(list)
    ever = queries.paths_below(loader.connection, switched) if switched else set()
    below = stored_in(loader, (old, new), ever | loader.paths.shared_below(switched))
    for paths, heirs_of in ((touched, heirs), (below, switched)):
        for path in paths:
            base, _, name = path.rpartition(".")
            if base in heirs_of and name.isidentifier() and not name.startswith("_"):
                for heir in heirs_of[base]:
                    inherited[f"{heir}.{name}"].append(path)
    return inherited


def private_bases(loader: Loader, release: Release) -> dict[str, set[str]]:
    """By the path of each public class, those that no public ancestor answers for."""
    digests = loader.public_classes(release)
    loader.load_definitions(digests.values())
    classes = {path: loader.definition(digest) for path, digest in digests.items()}
    public = {each.defined_at: each for each in classes.values()}
    private = {
        place: {base for base in each.mro if base not in public}.difference(
            *(public[base].mro for base in each.mro if base in public)
        )
        for place, each in paced(public.items())
    }
    return {path: private[each.defined_at] for path, each in classes.items()}


def left_to_foreign_bases(
    loader: Loader,
    states: Mapping[ReleasePath, State],
    candidates: Iterable[tuple[Release, Release, str]],
) -> dict[ReleasePath, State]:
    """Return the members that are UNKNOWN only because their class has a base in another package.

    They are those that the newer release deleted, and those that it added as abstract. Each has
    the state that it would have otherwise.
    """
    places = [
        (release, path)
        for old, new, path in candidates
        for release, other in ((new, old), (old, new))
        if states[release, path].presence is Presence.UNKNOWN
        and (found := states[other, path].definition)
        and (found.abstract if release is old else _is_used_by_callers(path, found))
        and any(each.coverage.covers(path) for each in release.snapshots)
    ]
    owners = loader.states({(release, parent(path)) for release, path in places})
    ancestors = loader.states(
        {
            (release, base)
            for (release, _), owner in owners.items()
            for base in (owner.definition.mro if owner.definition else ())
        }
    )
    return {
        (release, path): State(Presence.ABSENT, unsought=owner.unsought)
        for release, path in places
        if (found := (owner := owners[release, parent(path)]).definition)
        and foreign_bases(
            found, [ancestors[release, base].definition for base in found.mro], short_name(path)
        )
    }


def _is_used_by_callers(path: str, found: Definition) -> bool:
    return not short_name(path).startswith("__") or concerns_its_class(path, found, None)
