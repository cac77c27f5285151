"""The catalog that `--fetch` writes to: the user's, or a private copy if that takes no events."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_cache_path

from catalog.model.errors import DatabaseUnusable
from catalog.reports.wording import fetches
from catalog.store.audit.exporting import export_lines
from catalog.store.audit.importing import import_log
from catalog.store.db.database import Database
from catalog.store.db.opening import open_database
from catalog.store.read import queries
from catalog.store.write.origin import PulledCatalog, check_appendable, set_origin


def cache_folder(name: str) -> Path:
    folder = user_cache_path("opcat", appauthor=False) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def writable_catalog(note: Callable[[str], None]) -> Database:
    """Open the catalog, or its copy. The copy starts afresh when the catalog has moved on."""
    with open_database() as database:
        with suppress(PulledCatalog, DatabaseUnusable):
            check_appendable(database)
            return database
        with database.reading() as connection:
            head = queries.checkpoint(connection)
        folder = cache_folder(f"catalogs/{hashlib.sha256(database.name.encode()).hexdigest()[:16]}")
        file = folder / f"{head.hash[:16] if head else 'empty'}.db"
        note(fetches.private_catalog(str(file)))
        if not file.exists():
            for old in folder.glob("*.db*"):
                if not old.name.startswith(file.name):
                    old.unlink(missing_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                _copy(database, Path(scratch, file.name))
                with suppress(FileExistsError):  # Another run was quicker, and may be writing.
                    os.link(Path(scratch, file.name), file)
    return open_database(f"sqlite:///{file}")


def _copy(database: Database, file: Path) -> None:
    with database.reading() as connection:
        source = connection.connection.driver_connection
        if is_sqlite := isinstance(source, sqlite3.Connection):
            with closing(sqlite3.connect(file)) as target:
                source.backup(target)
    with open_database(f"sqlite:///{file}") as copy:
        if is_sqlite:
            with copy.appending() as connection:
                set_origin(connection, None)
            return
        with tempfile.TemporaryFile(dir=file.parent) as export:
            export.writelines(line.encode() for line in export_lines(database))
            export.seek(0)
            import_log(copy, export, database.name)
