"""The `--fetch` option, which several commands share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

import click

from catalog.cli.options import reading
from catalog.model.errors import Ambiguous, BadInput, OpcatError
from catalog.model.log.inventory import Project
from catalog.model.releases.lifetime import Lifetime
from catalog.query.catalog import AsOf
from catalog.query.view import View
from catalog.reports.wording import fetches
from catalog.reports.wording.pins import is_installable

if TYPE_CHECKING:
    from ingest.fetching.fetcher import Fetcher

_ARGUMENTS = "opcat.arguments"

fetch_option = click.option(
    "--fetch", is_flag=True, help="Read the releases that the answer needs from the package index."
)


class FetchingCommand(click.Command):
    """Keeps its arguments as they were typed, for `advice`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = [self.name, *args]
        return super().parse_args(ctx, args)


def advice(purpose: str) -> str:
    """Return a sentence that gives the running command with `--fetch`."""
    return fetches.advice(purpose, click.get_current_context().meta[_ARGUMENTS])


def advise_if_inexact(project: Project, lifetime: Lifetime | None) -> None:
    """Give the command with `--fetch` if the index has releases that could pin a change down."""
    changes = [each for each in lifetime.boundaries if each.after] if lifetime else []
    if is_installable(project) and changes and all(each.unread for each in changes):
        click.echo(advice("find the exact release"), err=True)


@contextmanager
def fetcher_if(fetch: bool, as_of: AsOf) -> Iterator["Fetcher | None"]:
    if not fetch:
        yield None
        return
    if as_of is not None:
        raise BadInput("--fetch adds to the catalog, and --as-of would hide that; give one of them")
    # The readers and the HTTP client take a second to import, which a question should not pay.
    from ingest.fetching.fetcher import Fetcher

    with Fetcher() as fetcher:
        yield fetcher


def view_of(fetcher: "Fetcher | None", as_of: AsOf) -> AbstractContextManager[View]:
    return fetcher.view() if fetcher else reading(as_of)


@contextmanager
def advising(kind: type[OpcatError], *, offer: bool) -> Iterator[None]:
    """Add the command with `--fetch` to an error about what the catalog lacks."""
    try:
        yield
    except kind as error:
        if offer and not isinstance(error, Ambiguous):
            error.args = (f"{error}\n{advice('read what it needs from the package index')}",)
        raise
