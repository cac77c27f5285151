"""Finding the few deprecated definitions without decoding all the others."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from catalog.model.log.encoding import decode_definition
from catalog.store.db.dialects import among
from catalog.store.db.packing import HAS_DEPRECATION, IS_DEPRECATED
from catalog.store.db.tables import definitions

# A body is canonical JSON, so it has one of these texts if it is deprecated, whole or in a
# parameter; an attribute may have it too.
_LIKELY = select(definitions).where(
    among(definitions.c.digest, "digests"),
    definitions.c.body.contains(IS_DEPRECATED) | definitions.c.body.contains(HAS_DEPRECATION),
)


def deprecated_among(
    connection: Connection, digests: Collection[str], *, parameters: bool = False
) -> set[str]:
    """With `parameters`, also those of which only a parameter is deprecated."""
    likely = connection.execute(_LIKELY, {"digests": digests})
    return {
        digest
        for digest, body in likely
        if (found := decode_definition(body)).deprecated
        or (parameters and found.deprecated_parameters)
    }
