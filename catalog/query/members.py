"""What a module or a whole release holds, for a person to browse."""

from typing import NamedTuple

from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import parent
from catalog.query.listing import OpFilter
from catalog.query.view import View
from catalog.store.read.deprecations import deprecated_among
from catalog.store.read.rows import OpRow


class Member(NamedTuple):
    path: str
    kind: OpKind
    deprecated: bool


def rows_of(view: View, release: Release, chosen: OpFilter) -> list[OpRow]:
    """Unlike a listing, it has modules and constants unasked, and any filters go together."""
    if chosen.deprecated:
        return view.listings([release], chosen._replace(parameters=True, internal=True))[release]
    kinds = [chosen.kind] if chosen.kind else [None, OpKind.MODULE, OpKind.CONSTANT]
    filters = (OpFilter(chosen.prefix, kind, chosen.target) for kind in kinds)
    return [row for each in filters for row in view.listings([release], each)[release]]


def members(view: View, release: Release, module: str, *, internal: bool) -> list[Member]:
    """Its own, not those of its classes and submodules."""
    below = rows_of(view, release, OpFilter(f"{module}."))
    rows = [row for row in below if parent(row.path) == module and (internal or row.public)]
    deprecated = deprecated_among(view.loader.connection, {row.digest or "" for row in rows})
    return [Member(row.path, OpKind(row.kind or ""), row.digest in deprecated) for row in rows]


def packages(view: View, release: Release) -> list[str]:
    modules = rows_of(view, release, OpFilter(kind=OpKind.MODULE))
    return [row.path for row in modules if row.public and not parent(row.path)]
