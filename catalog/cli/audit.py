"""Commands that check, correct, copy and repair a catalog."""

import gc
import re
import sys
from typing import IO

import click

from catalog.cli.keeping import keep_changes, wrongly_kept
from catalog.cli.options import as_of_option, format_option
from catalog.cli.terminal import say, say_json
from catalog.model.errors import Tampered
from catalog.model.log.events import Checkpoint
from catalog.model.text import counted
from catalog.query.catalog import AsOf
from catalog.store.audit import rebuilding, verifying
from catalog.store.audit.exporting import export_lines
from catalog.store.audit.importing import import_log
from catalog.store.db.database import Database
from catalog.store.db.opening import open_database
from catalog.store.db.tables import REVISION
from catalog.store.write.recording import Author, Recorder, current_actor


def open_for_a_walk() -> Database:
    # A release is a million live objects in no cycle, which the collector would scan in vain.
    gc.set_threshold(2_000_000)
    return open_database()


def _checkpoint(text: str) -> Checkpoint:
    match = re.fullmatch(r"([1-9][0-9]{0,18}):([0-9a-f]{64})", text.strip().lower())
    if match is None:
        raise ValueError(f"{text!r} is not POSITION:HASH, as `opcat verify` prints it")
    return Checkpoint(int(match[1]), match[2])


@click.command()
@click.option(
    "--checkpoint",
    "checkpoints",
    type=_checkpoint,
    multiple=True,
    metavar="POSITION:HASH",
    help="One that an earlier run printed; the log must still hold it. Repeatable.",
)
@format_option
def verify(checkpoints: tuple[Checkpoint, ...], output: str) -> None:
    """Check the log and the read tables.

    Prints a checkpoint. Keep it outside the database: only with one can a later run tell that
    the log was cut short or rewritten whole. Exits with 1 on any finding.
    """
    with open_for_a_walk() as database:
        report = verifying.verify(database, checkpoints, open_for_a_walk)
        report.findings = report.findings or wrongly_kept(database)
    if output == "json":
        say_json(
            {
                "ok": not report.findings,
                "checkpoint": None if report.findings or not report.acts else str(report.sound_to),
                "firstBadPosition": report.findings[0].position if report.findings else None,
                "findings": [each._asdict() for each in report.findings],
                "events": report.events,
                "acts": report.acts,
                "definitions": report.definitions,
            }
        )
    else:
        _say_report(report, checkpoints)
    if report.findings:
        sys.exit(Tampered.exit_status)


def _say_report(report: verifying.Verification, checkpoints: tuple[Checkpoint, ...]) -> None:
    if report.findings:
        say(f"FAILED: {counted(len(report.findings), 'finding')}")
        for position, problem in report.findings:
            say(f"  position {position}: {problem}" if position else f"  {problem}")
    elif report.sound_to is None:
        say("The catalog is empty: there is nothing to verify.")
    else:
        events, definitions = counted(report.events, "event"), report.definitions
        transactions = counted(report.acts, "transaction")
        say(f"OK: {events} in {transactions}, {counted(definitions, 'definition')}")
        for checkpoint in checkpoints:
            say(f"The log still holds the checkpoint at position {checkpoint.position}.")
        say(f"checkpoint {report.sound_to}")


@click.command()
@click.argument("project")
@click.argument("release")
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the audit log.")
@click.option("--actor", metavar="NAME", help="Who records this. Default: your login.")
def withdraw(project: str, release: str, reason: str, actor: str | None) -> None:
    """Take a release out of every answer.

    Its events stay in the log, and ingesting it again brings it back.
    """
    with open_database() as database:
        author = Author(current_actor() if actor is None else actor.strip(), reason)
        event = Recorder(database, author).withdraw(project, release)
        keep_changes(database)
    before = f"--as-of {event.position - 1}"
    say(f"{event.project} {event.release}: withdrawn; `{before}` answers as before")


@click.command()
def rebuild() -> None:
    """Make the read tables again from the log.

    Readers keep getting right answers meanwhile; ingests wait. A broken log is refused.
    """
    with open_for_a_walk() as database:
        count = rebuilding.rebuild(database)
        keep_changes(database)
    say(f"Rebuilt the read tables from {counted(count, 'event')}.")


@click.command()
@as_of_option
def export(as_of: AsOf) -> None:
    """Write the log to standard output, as JSON Lines."""
    with open_for_a_walk() as database:
        sys.stdout.buffer.writelines(map(str.encode, export_lines(database, as_of)))
        sys.stdout.buffer.flush()


@click.command("import")
@click.argument("file", type=click.File("rb"))
def import_(file: IO[bytes]) -> None:
    """Take in an export from FILE, or - for standard input.

    Events that the catalog has are skipped, so a newer export tops up a mirror. An altered,
    cut-off or diverging log is refused whole, with exit status 1.
    """
    with open_for_a_walk() as database:
        new, held, head = import_log(database, file, getattr(file, "name", "<stdin>"))
        keep_changes(database)
    if new:
        say(f"Imported {counted(new, 'event')}" + (f", after {held:,} held." if held else "."))
    else:
        say(f"Nothing to import: the catalog has the export's {counted(held, 'event')}.")
    if head:
        say(f"checkpoint {head}")


@click.command()
def migrate() -> None:
    """Set up or upgrade the database.

    Every command does this when it is due; run it as the owner where other roles cannot. It
    also works out each release's changes by this version's rules, for a server to answer from.
    """
    with open_database() as database:
        keep_changes(database)
        say(f"The catalog at {database.name} is up to date (schema {REVISION}).")
