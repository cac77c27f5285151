"""Whether a catalog follows a published log, and so may take no events of its own."""

from sqlalchemy import Connection, false, select

from catalog.model.errors import BadInput
from catalog.store.db.addresses import URL_VARIABLE
from catalog.store.db.database import Database
from catalog.store.db.tables import acts, pulled_from

_NEWEST = select(pulled_from).order_by(pulled_from.c.number.desc()).limit(1)


class PulledCatalog(BadInput):
    """An event of its own would fork it from the log that it follows."""


def origin(connection: Connection) -> str | None:
    """Return where the catalog was last pulled from; None if its log is its own."""
    row = connection.execute(_NEWEST).first()
    return row.url if row else None


def set_origin(connection: Connection, url: str | None) -> None:
    """Record where the catalog is pulled from, or None to detach it. Needs the append lock."""
    number, current = connection.execute(_NEWEST).first() or (0, None)
    if url != current:
        connection.execute(pulled_from.insert().values(number=number + 1, url=url))


def refuse_if_pulled(connection: Connection) -> None:
    if url := origin(connection):
        raise PulledCatalog(
            f"this catalog is pulled from {url}, and could not be pulled again if anything else "
            f"were recorded in it.\nRecord it in the publisher's catalog, name another in "
            f"{URL_VARIABLE}, or stop following with `opcat detach`."
        )


def check_appendable(database: Database) -> None:
    """Raise PulledCatalog, or DatabaseUnusable for a read-only file, role or replica."""
    with database.reading() as connection:
        refuse_if_pulled(connection)
    with database.appending() as connection:
        connection.execute(acts.insert().from_select(list(acts.c), select(acts).where(false())))
