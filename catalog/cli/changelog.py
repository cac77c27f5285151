"""`opcat changelog`."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from catalog.cli.options import as_of_option, reading
from catalog.cli.terminal import say_json, warn
from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.text import counted
from catalog.query.catalog import AsOf
from catalog.reports.changelogs.changelog import build_changelog, changelog_record, release_pair
from catalog.reports.changelogs.markdown import render_markdown
from catalog.reports.changelogs.waivers import Waiver, read_waivers


@click.command()
@click.argument("project")
@click.argument("old", metavar="FROM")
@click.argument("new", metavar="TO")
@click.option("--format", "output", type=click.Choice(["markdown", "json"]), default="markdown")
@click.option("--prefix", help="Only paths that start with this.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(ChangeKind, case_sensitive=False))
@click.option(
    "--severity", "severities", multiple=True, type=click.Choice(Severity, case_sensitive=False)
)
@click.option("--internal", is_flag=True, help="Also what is neither public nor an operator.")
@click.option(
    "--fail-on",
    type=click.Choice([Severity.BREAKING, Severity.RISKY], case_sensitive=False),
    help="Exit 1 if a listed change is at least this bad and has no waiver.",
)
@click.option(
    "--waivers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file of accepted changes.",
)
@as_of_option
def changelog(
    project: str,
    old: str,
    new: str,
    output: str,
    prefix: str | None,
    kinds: tuple[ChangeKind, ...],
    severities: tuple[Severity, ...],
    internal: bool,
    fail_on: Severity | None,
    waivers: Path | None,
    as_of: AsOf,
) -> None:
    """Print the net changes between two releases, in either direction."""
    chosen = ChangeFilter(kinds or None, severities or None, prefix, internal)
    in_force = _in_force(read_waivers(waivers)) if waivers else {}
    with reading(as_of) as view:
        releases = release_pair(view.inventory.project(project), old, new)
        report = build_changelog(view, *releases, chosen, in_force)
    if output == "json":
        say_json(changelog_record(report))
    else:
        click.echo(render_markdown(report), nl=False)
    if fail_on and (failures := report.failures(fail_on)):
        click.echo(f"failing on {counted(len(failures), 'change')} without a waiver", err=True)
        sys.exit(1)


def _in_force(waivers: list[Waiver]) -> dict[str, Waiver]:
    today = datetime.now(UTC).date()
    for waiver in waivers:
        if not waiver.holds_on(today):
            warn(f"the waiver for {waiver.id} expired on {waiver.expires}")
    return {waiver.id: waiver for waiver in waivers if waiver.holds_on(today)}
