"""Which migration a database has had, in one that other applications may use too."""

from typing import NamedTuple

from sqlalchemy import Connection, inspect

_USUAL = "alembic_version"
_OWN = "opcat_version"


class SchemaRevision(NamedTuple):
    table: str
    """Where it is, or is to be, written."""
    name: str | None


def stored_revision(connection: Connection) -> SchemaRevision:
    """Return the revision from opcat's own table, or from Alembic's if an older catalog has it."""
    tables = set(inspect(connection).get_table_names())
    if _OWN in tables:
        table = _OWN
    elif _USUAL in tables and _has_catalog(connection, tables):
        table = _USUAL
    else:
        return SchemaRevision(_OWN, None)
    return SchemaRevision(
        table, connection.exec_driver_sql(f"SELECT version_num FROM {table}").scalar()
    )


def _has_catalog(connection: Connection, tables: set[str]) -> bool:
    """Either sign will do, since a damaged catalog may have lost the other."""
    if {"op_states", "parameter_terms"} <= tables:
        return True
    columns = inspect(connection).get_columns("events") if "events" in tables else []
    return {"format_version", "release", "previous_hash"} <= {each["name"] for each in columns}
