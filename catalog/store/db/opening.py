"""From a URL to a database that is ready for use."""

import os
from pathlib import Path

from catalog.model.errors import DatabaseUnusable
from catalog.store.db.addresses import URL_VARIABLE, parse_address, sqlite_file
from catalog.store.db.database import Database
from catalog.store.db.revisions import stored_revision
from catalog.store.db.tables import REVISION


def open_database(url: str | None = None, statement_seconds: float | None = None) -> Database:
    """Sets up an empty database, upgrades an older one, and refuses a newer one."""
    address = parse_address(url or os.environ.get(URL_VARIABLE) or _default_url())
    if file := sqlite_file(address):
        _make_folder(file.parent)
        _remove_leftovers(file)
    with Database(address) as database:
        with database.clear_errors("open"), database.engine.connect() as connection:
            due = stored_revision(connection).name != REVISION
        if due:
            from catalog.store.db.migrating import migrate

            migrate(database)
    return Database(address, statement_seconds)


def _default_url() -> str:
    from platformdirs import user_data_path

    return f"sqlite:///{user_data_path('opcat', appauthor=False) / 'catalog.db'}"


def _remove_leftovers(file: Path) -> None:
    """Delete the side files of a deleted catalog. A server may hold them, and they fit no other."""
    sides = [Path(f"{file}{suffix}") for suffix in ("-wal", "-shm")]
    leftovers = list(filter(os.path.exists, sides))
    if not os.path.lexists(file):
        for each in leftovers:
            each.unlink(missing_ok=True)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DatabaseUnusable(f"cannot make the folder {folder}: {error.strerror}") from error
