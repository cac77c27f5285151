"""`opcat log`: who recorded what, when, and from which bytes."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import click

from catalog.cli.options import as_of_option, parse_time, project_option
from catalog.cli.terminal import say
from catalog.model.log.events import OPENING_TYPES, Event
from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.log.payloads import (
    ReleaseDated,
    ReleasesListed,
    ReleaseWithdrawn,
    SnapshotRecorded,
    payload,
)
from catalog.model.text import counted, printable
from catalog.query.catalog import AsOf, Catalog
from catalog.query.log import EventFilter
from catalog.reports.records import event_data_record
from catalog.reports.wording.releases import listed
from catalog.store.db.opening import open_database

_PAGE = 2000
_DIGEST_SHOWN = 12
_COLUMNS = (
    *("position", "recordedAt", "actor", "type", "project", "release", "op", "reason"),
    *("source", "sha256", "digestVerified", "reader", "readerVersion", "previousHash", "hash"),
)
_FORMULA = re.compile(r"\s*[=+@\-\uff1d\uff0b\uff20\uff0d]")


class _Entry(NamedTuple):
    event: Event
    snapshot: RecordedSnapshot | None
    bodies: Mapping[str, str]


def _since(text: str) -> datetime:
    return parse_time(text, end_of_day=False)


def _until(text: str) -> datetime:
    return parse_time(text, end_of_day=True)


@click.command()
@project_option
@click.option("--release", metavar="VERSION", help="Only this release.")
@click.option("--op", metavar="NAME", help="Only events about this path, or paths that end in it.")
@click.option("--actor", metavar="NAME", help="Only what this actor recorded.")
@click.option("--since", type=_since, metavar="TIME", help="From then (UTC).")
@click.option("--until", type=_until, metavar="TIME", help="Up to then (UTC).")
@click.option("--all", "everything", is_flag=True, help="Also the event for each op of an ingest.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N.")
@as_of_option
@click.option("--format", "output", type=click.Choice(["text", "json", "csv"]), default="text")
def log(everything: bool, last: int | None, as_of: AsOf, output: str, **filters: Any) -> None:
    """Show the audit log, oldest first.

    One line for each ingest, listing, withdrawal and change of date; with --op or --all, one
    for each event. Times are in UTC.
    """
    chosen = EventFilter(**filters, openings_only=not everything and filters["op"] is None)
    with open_database() as database:
        entries = _entries(Catalog(database), as_of, chosen, last, bodies=output == "json")
        if output == "json":
            _say_array(map(_as_json, entries))
            return
        if output == "csv":
            _say_csv(map(_facts, entries))
            return
        entry = None
        for entry in entries:
            say(_line(entry, with_source=chosen.op is not None))
    if entry is None:
        click.echo("No events match.", err=True)


def _entries(
    catalog: Catalog, as_of: AsOf, chosen: EventFilter, last: int | None, *, bodies: bool
) -> Iterator[_Entry]:
    with catalog.session() as session:
        view = session.view(as_of)
        selection, moment = view.select_events(chosen), view.position
    newest = selection.before(moment + 1, last) if last else None
    position = newest[-1] - 1 if newest else 0
    while page := selection.after(position, _PAGE):
        # A session keeps all that it reads, so each page has its own.
        with catalog.session() as session:
            view = session.view(moment)
            for event in view.events(page):
                named = view.event_bodies(event) if bodies else {}
                yield _Entry(event, view.snapshot_of(event), named)
        position = page[-1]


def _line(entry: _Entry, *, with_source: bool) -> str:
    event, snapshot, _ = entry
    opens = event.type in OPENING_TYPES
    words = [
        f"{event.position:>7}",
        f"{datetime.fromisoformat(event.recorded_at):%F %T}",
        event.actor,
        f"{event.project} {event.release}".rstrip(),
        _what(entry),
    ]
    if snapshot and (opens or with_source):
        source = snapshot.source
        digest = f"sha256:{source.sha256[:_DIGEST_SHOWN]}" if source.sha256 else "no digest"
        unverified = "" if source.digest_verified or not source.sha256 else " (the index's word)"
        words.append(f"from {source.name} {digest}{unverified}")
        words.append(f"reader {source.reader} v{source.reader_version}")
    if event.reason and (opens or with_source):
        words.append(f"reason: {event.reason}")
    return "  ".join(words)


def _what(entry: _Entry) -> str:
    event, snapshot, _ = entry
    data = payload(event)
    if isinstance(data, ReleaseWithdrawn):
        return "withdrawn"
    if isinstance(data, ReleaseDated):
        return f"dated {datetime.fromisoformat(data.released_at):%F}"
    if isinstance(data, ReleasesListed):
        return listed(data)
    assert snapshot, "every other event is part of one"
    if isinstance(data, SnapshotRecorded):
        partial_note = "" if snapshot.coverage.complete else " (part of the release)"
        replaced = ", ".join(map(str, data.replaces))
        replacing = f", replacing {replaced}" if replaced else ""
        return f"recorded {counted(snapshot.op_count, 'op')}{partial_note}{replacing}"
    # An event says how a snapshot differs from its base, which need not be the release before.
    base = f"against {snapshot.base.event.release}" if snapshot.base else "no base"
    return f"{event.type} {event.op} ({base})"


def _as_json(entry: _Entry) -> dict[str, Any]:
    return {**_facts(entry), "data": event_data_record(entry.event, entry.bodies)}


def _facts(entry: _Entry) -> dict[str, Any]:
    event, snapshot, _ = entry
    source = snapshot and snapshot.source
    return {
        "position": event.position,
        "type": event.type,
        "formatVersion": event.format_version,
        "project": event.project,
        "release": event.release or None,
        "op": event.op,
        "recordedAt": event.recorded_at,
        "actor": event.actor,
        "reason": event.reason,
        "source": source
        and {
            "name": source.name,
            "sha256": source.sha256,
            "digestVerified": source.digest_verified,
            "reader": source.reader,
            "readerVersion": source.reader_version,
        },
        "previousHash": event.previous_hash,
        "hash": event.hash,
    }


def _say_csv(records: Iterable[dict[str, Any]]) -> None:
    def say_row(cells: Iterable[object]) -> None:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, cells))
        click.echo(line.getvalue().encode(), nl=False)

    say_row(_COLUMNS)
    for record in records:
        source = record["source"] or {}
        say_row(map({**record, **source, "source": source.get("name")}.get, _COLUMNS))


def _cell(value: object) -> object:
    """Return text as one line that a spreadsheet will not run as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + printable(value)


def _say_array(items: Iterable[object]) -> None:
    """One item a line, so that a log of any length streams."""
    separator = "[\n"
    for item in items:
        click.echo(separator + json.dumps(item), nl=False)
        separator = ",\n"
    click.echo("[]" if separator == "[\n" else "\n]")
