"""Keeping each release's changes, as the commands that write do last, and checking them."""

import sys

import click

from catalog.cli.terminal import warn
from catalog.model.errors import DatabaseUnusable
from catalog.query.catalog import Catalog
from catalog.query.changes import keeping
from catalog.store.audit.verifying import Damage
from catalog.store.db.database import Database


def keep_changes(database: Database) -> None:
    """A failure loses nothing but speed, so it does not fail the command."""
    catalog = Catalog(database)
    try:
        keeping.drop_outdated(catalog)
        pairs = keeping.unkept(catalog)
        hidden = len(pairs) < 2 or not sys.stderr.isatty()
        done = keeping.keep(catalog, pairs)
        with click.progressbar(
            done, len(pairs), "Comparing", hidden=hidden, file=sys.stderr
        ) as bar:
            list(bar)
    except DatabaseUnusable as error:
        cause = str(error).partition("\n")[0]
        warn(f"each release's changes will be worked out when they are asked for: {cause}")


def wrongly_kept(database: Database) -> list[Damage]:
    return [
        Damage(
            None,
            f"the changes kept for {new.project} {old.version} to {new.version} "
            "differ from the log; `opcat rebuild` mends this",
        )
        for old, new in keeping.wrongly_kept(Catalog(database))
    ]
