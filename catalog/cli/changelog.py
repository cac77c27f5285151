"""`opcat changelog`, and what other commands that print one share with it."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from catalog.cli.options import as_of_option, reading
from catalog.cli.terminal import say_json, warn
from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.log.inventory import Release
from catalog.model.text import counted
from catalog.query.catalog import AsOf
from catalog.query.view import View
from catalog.reports.changelogs.changelog import (
    Changelog,
    build_changelog,
    changelog_record,
    release_pair,
)
from catalog.reports.changelogs.markdown import render_markdown
from catalog.reports.changelogs.waivers import Waiver, read_waivers
from catalog.runtime.collector import collector_paused

F = TypeVar("F", bound=Callable[..., Any])

FORMATS = ("markdown", "json")
_OPTIONS = [
    click.option(
        "--prefix", "prefixes", multiple=True, help="Only paths that start with this; repeatable."
    ),
    click.option(
        "--kind", "kinds", multiple=True, type=click.Choice(ChangeKind, case_sensitive=False)
    ),
    click.option(
        "--severity", "severities", multiple=True, type=click.Choice(Severity, case_sensitive=False)
    ),
    click.option("--subject", help="Only changes of this parameter, target or attribute."),
    click.option("--internal", is_flag=True, help="Also what is neither public nor an operator."),
    click.option(
        "--fail-on",
        type=click.Choice([Severity.BREAKING, Severity.RISKY], case_sensitive=False),
        help="Exit 1 if a listed change is at least this bad and has no waiver.",
    ),
    click.option(
        "--waivers",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A TOML file of accepted changes.",
    ),
]


def changelog_options(command: F) -> F:
    """The command gets `fail_on`, and the keywords that `selection` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Selection(NamedTuple):
    chosen: ChangeFilter
    waivers: dict[str, Waiver]


def selection(
    prefixes: tuple[str, ...],
    kinds: tuple[ChangeKind, ...],
    severities: tuple[Severity, ...],
    subject: str | None,
    internal: bool,
    waivers: Path | None,
) -> Selection:
    """Call it before any slow work, since it refuses a bad waiver file."""
    prefixes = tuple(filter(None, prefixes))
    chosen = ChangeFilter(kinds or None, severities or None, None, internal, subject, prefixes)
    return Selection(chosen, _in_force(read_waivers(waivers)) if waivers else {})


@click.command()
@click.argument("project")
@click.argument("old", metavar="FROM")
@click.argument("new", metavar="TO")
@click.option("--format", "output", type=click.Choice(FORMATS), default="markdown")
@changelog_options
@as_of_option
def changelog(
    project: str,
    old: str,
    new: str,
    output: str,
    fail_on: Severity | None,
    as_of: AsOf,
    **options: Any,
) -> None:
    """Print the net changes between two releases, in either direction."""
    selected = selection(**options)
    with reading(as_of) as view:
        releases = release_pair(view.inventory.project(project), old, new)
        report = changelog_between(view, *releases, selected)
    print_changelog(report, output)
    exit_on_failures(report, fail_on)


def changelog_between(view: View, old: Release, new: Release, selected: Selection) -> Changelog:
    # It makes a million objects and no garbage, which the collector would search again and again.
    with collector_paused(freeze=True):
        return build_changelog(view, old, new, *selected)


def print_changelog(report: Changelog, output: str) -> None:
    if output == "json":
        say_json(changelog_record(report))
    else:
        click.echo(render_markdown(report), nl=False)


def exit_on_failures(report: Changelog, fail_on: Severity | None) -> None:
    if fail_on and (failures := report.failures(fail_on)):
        click.echo(f"failing on {counted(len(failures), 'change')} without a waiver", err=True)
        sys.exit(1)


def _in_force(waivers: list[Waiver]) -> dict[str, Waiver]:
    today = datetime.now(UTC).date()
    for waiver in waivers:
        if not waiver.holds_on(today):
            warn(f"the waiver for {waiver.id} expired on {waiver.expires}")
    return {waiver.id: waiver for waiver in waivers if waiver.holds_on(today)}
