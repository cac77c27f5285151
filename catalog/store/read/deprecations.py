"""Finding the few deprecated definitions without decoding all the others."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from catalog.model.log.encoding import decode_definition
from catalog.store.db.dialects import among
from catalog.store.db.packing import IS_DEPRECATED
from catalog.store.db.tables import definitions

# A body is canonical JSON, so it has this text if it is deprecated; an attribute may have it too.
_LIKELY = select(definitions).where(
    among(definitions.c.digest, "digests"), definitions.c.body.contains(IS_DEPRECATED)
)


def deprecated_among(connection: Connection, digests: Collection[str]) -> set[str]:
    likely = connection.execute(_LIKELY, {"digests": digests})
    return {digest for digest, body in likely if decode_definition(body).deprecated}
