"""What a client is told of a failure."""

import logging
import secrets

from graphql import GraphQLError

from catalog.model.errors import DatabaseUnusable, NotFound, OpcatError
from catalog.store.db.database import Database

logger = logging.getLogger("opcat")

UNAVAILABLE = "the catalog's database is unavailable; try again"


def for_client(error: GraphQLError, database: Database) -> GraphQLError:
    """Expected failures keep their message and gain a code; the others are logged and masked."""
    cause = error.original_error
    while isinstance(cause, GraphQLError):
        cause = cause.original_error
    if cause is None:
        error.extensions = {**(error.extensions or {}), "code": "BAD_INPUT"}
        return error
    failure = cause if isinstance(cause, OpcatError) else database.explain(cause)
    extensions: dict[str, object] = {"code": failure.code if failure else "INTERNAL"}
    if failure is None:
        reference = secrets.token_hex(4)
        logger.error("internal error %s", reference, exc_info=cause)
        message = f"internal error; the server's log has it as {reference}"
    elif isinstance(failure, DatabaseUnusable):
        # The full message names the database's host.
        logger.error("%s", failure)
        message = UNAVAILABLE
    else:
        message = str(failure)
    if isinstance(failure, NotFound):
        extensions["candidates"] = [candidate._asdict() for candidate in failure.candidates]
    return GraphQLError(message, error.nodes, path=error.path, extensions=extensions)
