"""The common causes among the changes between two releases."""

from collections.abc import Sequence

from catalog.model.changes.causes import LEAST_CHANGES, Cause, causes
from catalog.model.changes.change import Change
from catalog.model.changes.difference import Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.query.loading.caches import fingerprint
from catalog.query.loading.loader import Loader
from catalog.store.read import queries


def common_causes(loader: Loader, new: Release, changes: Sequence[Change]) -> list[Cause]:
    of_schemas = sum(
        each.definition.kind is OpKind.SCHEMA and each.severity is not Severity.SAFE
        for each in changes
    )
    # That a type left can be told only from all the schemas that remain.
    schemas = None
    if of_schemas >= LEAST_CHANGES // 2 and new.complete:
        schemas = loader.caches.schemas.obtain(fingerprint(new), lambda: _schemas(loader, new))
    return causes(changes, schemas)


def _schemas(loader: Loader, release: Release) -> list[Definition]:
    paths = loader.keep(queries.operator_rows(loader.connection, release.project))
    rows = (loader.stored_row(release, path) for path in paths)
    digests = {row.digest for row in rows if row and row.digest and row.kind == OpKind.SCHEMA}
    loader.load_definitions(digests)
    return [loader.definition(digest) for digest in digests]
