"""Options that the reading commands share, and the view that they read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time

import click

from catalog.cli.terminal import warn
from catalog.query.catalog import AsOf, Catalog
from catalog.query.view import View
from catalog.store.db.opening import open_database


def parse_time(text: str, *, end_of_day: bool) -> datetime:
    """ISO 8601, in UTC unless it names a zone. A day alone is its first or its last moment."""
    try:
        if len(text) <= len("2026-01-31"):
            clock = time.max if end_of_day else time.min
            return datetime.combine(date.fromisoformat(text), clock, UTC)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        examples = "2026-01-31 or 2026-01-31T14:00Z"
        raise click.BadParameter(f"{text!r} is not a time such as {examples}") from None


def _parse_as_of(_context: click.Context, _option: click.Parameter, text: str | None) -> AsOf:
    if text is None:
        return None
    is_position = text.isascii() and text.isdigit() and len(text) < 20
    return int(text) if is_position else parse_time(text, end_of_day=True)


as_of_option = click.option(
    "--as-of",
    metavar="POSITION|TIME",
    callback=_parse_as_of,
    help="Answer as the catalog stood at a position in the log, or at a time (UTC).",
)
format_option = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True
)
project_option = click.option("--project", help="Look in this project only.")


@contextmanager
def reading(as_of: AsOf = None) -> Iterator[View]:
    with open_database() as database, Catalog(database).session() as session:
        view = session.view(as_of)
        if session.head and not view.acts:
            first = session.view().acts[0]
            warn(
                "--as-of goes by the log, not by release dates; the first ingest was recorded at "
                f"{first.opening.recorded_at} and ends at position {first.last_position}"
            )
        yield view
