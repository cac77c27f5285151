"""`opcat when`."""

import sys

import click

from catalog.cli.options import as_of_option, format_option, project_option
from catalog.cli.terminal import say, say_json
from catalog.model.errors import NotFound
from catalog.query.catalog import AsOf
from catalog.reports import answers
from catalog.reports.records import answer_record, verdict_record
from ingest.commands.fetching import (
    FetchingCommand,
    advise_if_inexact,
    advising,
    fetch_option,
    fetcher_if,
    view_of,
)


@click.command(cls=FetchingCommand)
@click.argument("op")
@click.argument("name", required=False)
@click.option("--target", metavar="CHIP", help="The chip on which OP takes the dtype NAME.")
@project_option
@fetch_option
@as_of_option
@format_option
def when(
    op: str,
    name: str | None,
    target: str | None,
    project: str | None,
    fetch: bool,
    as_of: AsOf,
    output: str,
) -> None:
    """Say when OP came and went, or its parameter, target or dtype NAME.

    \b
      opcat when EmptyLike pin_memory
      opcat when numpy.float --fetch
      opcat when torch.abs bf16 --target 310p
    """
    offer = not (fetch or target) and as_of is None
    with (
        fetcher_if(fetch, as_of) as fetcher,
        advising(NotFound, offer=offer and bool(project or "." in op)),
    ):
        if fetcher:
            from ingest.fetching.lifetimes import fetch_needed

            fetch_needed(fetcher, op, None if target else name, project)
        with view_of(fetcher, as_of) as view:
            found = answers.when(view, op, name, target, project)
    if not (found.answers or found.verdicts) and (output == "json" or not found.only_raise):
        raise NotFound("\n".join(found.misses))
    if output == "json":
        say_json([*map(answer_record, found.answers), *map(verdict_record, found.verdicts)])
    else:
        for line in found.lines:
            say(line)
        if offer and found.answers:
            advise_if_inexact(found.answers[0].op.project, found.answers[0].lifetime)
    if not found.positive:
        sys.exit(1)
