"""Running the Alembic migrations."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from catalog.model.errors import DatabaseUnusable
from catalog.store.db import dialects
from catalog.store.db.database import Database
from catalog.store.db.revisions import stored_revision
from catalog.store.db.tables import REVISION, metadata


def alembic_config() -> Config:
    package = Path(__file__).resolve().parents[2]
    # A wheel holds the migrations inside the package; a checkout has them beside it.
    installed = package / "migrations"
    folder = installed if installed.is_dir() else package.parent / "migrations"
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """All or nothing, and under the append lock, so that several first uses do not collide."""
    config = alembic_config()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.clear_errors("set up"), database.engine.connect() as connection:
        # Read first: tables that another first use makes meanwhile come with their revision.
        inspector = inspect(connection)
        taken = metadata.tables.keys() & inspector.get_table_names(inspector.default_schema_name)
        revision = stored_revision(connection).name
        if revision is None and taken:
            raise DatabaseUnusable(
                f"the database at {database.name} is no catalog, but has tables that one needs "
                f"({', '.join(sorted(taken))}); give opcat a database or a schema of its own"
            )
        if revision is not None and revision not in known:
            raise DatabaseUnusable(
                f"the catalog at {database.name} has schema {revision}, which is from a newer "
                "opcat or from another program; upgrade opcat, or name another database"
            )
    try:
        with database.clear_errors("set up"), database.engine.connect() as connection:
            dialects.prepare_for_set_up(connection)
        with database.appending() as connection:
            config.attributes["connection"] = connection
            config.attributes["version_table"] = stored_revision(connection).table
            command.upgrade(config, "head")
    except DatabaseUnusable as error:
        cause = str(error).partition("\n")[0]
        need = f"has schema {revision} and needs {REVISION}" if revision else "is not set up yet"
        raise DatabaseUnusable(
            f"{cause}\nThe catalog {need}. Run `opcat migrate` once as its owner, where it can "
            "be written: on the primary, or on a writable copy of a read-only file."
        ) from error
