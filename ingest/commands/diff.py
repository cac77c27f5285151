"""`opcat diff`."""

from typing import Any

import click

from catalog.cli import changelog
from catalog.cli.terminal import say, say_json
from catalog.model.changes.difference import Severity
from catalog.reports.annotations import as_github, as_sarif
from catalog.reports.changelogs.annotations import annotations
from catalog.reports.wording import ingests
from ingest.commands.ingest import finding_options, warn_all
from ingest.comparing import places_of, read_sides, refuse_unread_changes, viewed
from ingest.pipeline import rare_collections
from ingest.plan import Options
from ingest.sources.locating import Locator


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--format",
    "output",
    type=click.Choice([*changelog.FORMATS, "github", "sarif"]),
    default="markdown",
)
@changelog.changelog_options
@finding_options
def diff(
    old: str,
    new: str,
    output: str,
    fail_on: Severity | None,
    project: str | None,
    schemas_only: bool,
    sdist: bool,
    index_url: str | None,
    offline: bool,
    **filters: Any,
) -> None:
    """Print the changes between any two sources, and record nothing.

    OLD and NEW are as for `opcat ingest`, each one release. No database is needed.

    \b
      opcat diff git:.#v1.0 . --fail-on breaking
      opcat diff pypi:mindspore==2.7.0 pypi:mindspore==2.7.1
    """
    selected = changelog.selection(**filters)
    with rare_collections(), Locator(index_url, offline, sdist) as locator:
        sides = read_sides(old, new, Options(project, schemas_only=schemas_only), locator)
        warn_all(locator.take_notes())
        snapshots = [side.snapshot for side in sides]
        for each in snapshots:
            warn_all(ingests.warnings(each.project, each.release, each.source.warnings))
        with viewed(*sides) as view:
            releases = [view.inventory.project(s.project).release(s.release) for s in snapshots]
            report = changelog.changelog_between(view, releases[0], releases[1], selected)
        if output == "github":
            for line in as_github(annotations(report, places_of(report.changes, *sides))):
                say(line)
        elif output == "sarif":
            found = list(annotations(report, places_of(report.changes, *sides)))
            say_json(as_sarif(found, {"bump": report.bump, "bumpAgrees": report.bump_agrees}))
        else:
            changelog.print_changelog(report, output)
    changelog.exit_on_failures(report, fail_on)
    if fail_on:
        refuse_unread_changes(*snapshots)
