"""Finding the targets of many definitions without decoding the rest of each."""

from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, select

from catalog.store.db.dialects import among
from catalog.store.db.packing import HAS_TARGETS
from catalog.store.db.tables import definitions

_WITH_TARGETS = select(definitions.c.body).where(
    among(definitions.c.digest, "digests"), definitions.c.body.contains(HAS_TARGETS)
)


class _Targets(msgspec.Struct):
    targets: list[str] | None = None


def targets_among(connection: Connection, digests: Collection[str]) -> set[str]:
    bodies = connection.execute(_WITH_TARGETS, {"digests": digests}).scalars()
    return {
        target
        for body in bodies
        for target in msgspec.json.decode(body, type=_Targets).targets or ()
    }
