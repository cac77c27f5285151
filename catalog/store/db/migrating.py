"""Running the Alembic migrations."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from catalog.model.errors import DatabaseUnusable
from catalog.store.db import dialects
from catalog.store.db.database import Database, stored_revision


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
        revision = stored_revision(connection)
        if revision is not None and revision not in known:
            raise DatabaseUnusable(
                f"the catalog at {database.name} has schema {revision}, which is from a newer "
                "opcat or from another program; upgrade opcat, or name another database"
            )
        dialects.prepare_for_set_up(connection)
    with database.appending() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
