"""Finding the terms of names and parameters. All but `containing` and `every` use an index."""

from collections.abc import Collection

from sqlalchemy import Column, Connection, bindparam, select, text

from catalog.store.db.dialects import among
from catalog.store.db.tables import op_states, parameter_terms
from catalog.store.read.rows import OpRow

_LAST_CHARACTER = "\U0010ffff"


class Terms:
    def __init__(self, column: Column[str]) -> None:
        self._column = column

    def existing(self, connection: Connection, terms: Collection[str]) -> list[str]:
        found = select(self._column).distinct().where(among(self._column, "terms"))
        return list(connection.execute(found, {"terms": terms}).scalars())

    def beginning(self, connection: Connection, start: str) -> list[str]:
        # PostgreSQL's BETWEEN does not take a bound that names its collation.
        within = (self._column >= bindparam("first")) & (self._column <= bindparam("last"))
        values = {"first": start, "last": start + _LAST_CHARACTER}
        return list(
            connection.execute(select(self._column).distinct().where(within), values).scalars()
        )

    def containing(self, connection: Connection, part: str) -> list[str]:
        holds = self._column.contains(part, autoescape=True)
        return list(connection.execute(select(self._column).distinct().where(holds)).scalars())

    def every(self, connection: Connection) -> list[str]:
        return list(connection.execute(select(self._column).distinct()).scalars())


NAMES = Terms(op_states.c.term)
PARAMETERS = Terms(parameter_terms.c.term)


def tombstones(connection: Connection) -> list[OpRow]:
    # Spelt out, or the database would not know that its partial index applies.
    found = select(op_states).where(text("kind = 'TOMBSTONE'"))
    return list(map(OpRow._make, connection.execute(found).all()))
