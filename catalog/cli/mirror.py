"""`opcat publish`, `opcat pull` and `opcat detach`."""

from pathlib import Path

import click

from catalog.cli.audit import open_for_a_walk
from catalog.cli.keeping import keep_changes
from catalog.cli.terminal import say
from catalog.model.text import counted
from catalog.store.db.opening import open_database
from catalog.store.mirror import publishing, pulling
from catalog.store.write.origin import origin, set_origin

_KEY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--key", required=True, type=_KEY_FILE, help="The SSH key that signs the checkpoint.")
def publish(folder: Path, key: Path) -> None:
    """Write the log into DIR, as signed static files.

    Any web server or bucket can host them. Publishing again adds only what is new.
    """
    with open_for_a_walk() as database:
        new, head = publishing.publish(database, folder, key)
    say(f"Published {counted(new, 'new event')}." if new else "Nothing new to publish.")
    say(f"checkpoint {head}")


@click.command()
@click.argument("url")
@click.option("--signer", required=True, type=_KEY_FILE, help="The publisher's SSH public key.")
def pull(url: str, signer: Path) -> None:
    """Take what is new from a log published at URL.

    Another signer, an altered or truncated file, an older checkpoint and a history that forks
    are refused whole, with exit status 1. A pulled catalog takes no ingest until it is detached.
    """
    with open_for_a_walk() as database:
        new, _, head = pulling.pull(database, url, signer)
        keep_changes(database)
    say(f"Pulled {counted(new, 'event')}." if new else "Nothing new to pull.")
    say(f"checkpoint {head}")


@click.command()
def detach() -> None:
    """Let a pulled catalog take ingests of its own.

    Once it has taken one, it cannot pull from its publisher again.
    """
    with open_database() as database, database.appending() as connection:
        url = origin(connection)
        set_origin(connection, None)
    say(f"The catalog no longer follows {url}." if url else "The catalog is not a pulled one.")
