"""From a URL to a database that is ready for use."""

import os
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from catalog.model.errors import BadInput, DatabaseUnusable
from catalog.store.db import dialects
from catalog.store.db.database import URL_FORMS, URL_VARIABLE, Database, not_a_url, stored_revision
from catalog.store.db.tables import REVISION


def open_database(url: str | None = None, statement_seconds: float | None = None) -> Database:
    """Sets up an empty database, upgrades an older one, and refuses a newer one."""
    parsed = _parse(url or os.environ.get(URL_VARIABLE) or _default_url())
    with Database(parsed) as database:
        with database.clear_errors("open"), database.engine.connect() as connection:
            due = stored_revision(connection) != REVISION
        if due:
            from catalog.store.db.migrating import migrate

            migrate(database)
    return Database(parsed, statement_seconds)


def _default_url() -> str:
    from platformdirs import user_data_path

    return f"sqlite:///{user_data_path('opcat', appauthor=False) / 'catalog.db'}"


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise not_a_url() from None
    driver = dialects.DRIVERS.get(url.get_backend_name())
    if driver is None:
        raise BadInput(f"{URL_VARIABLE} names a database that opcat cannot use; write {URL_FORMS}")
    if driver != "sqlite" and (
        "@" in f"{url.host}{url.database}" or (url.password and "@" in text.partition("@")[2])
    ):
        raise BadInput(f"{URL_VARIABLE} has a stray @; percent-encode @ and / in a password")
    if driver == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise BadInput(f"{URL_VARIABLE} names no file; write sqlite:///FILE")
        if "uri" not in url.query:
            _make_folder(Path(str(url.database)).parent)
    return url.set(drivername=driver)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DatabaseUnusable(f"cannot make the folder {folder}: {error.strerror}") from error
