"""`opcat releases`."""

import click

from catalog.cli.options import as_of_option, format_option, reading
from catalog.cli.terminal import say, say_json, say_table
from catalog.model.log.inventory import Project, Release
from catalog.query.catalog import AsOf
from catalog.reports.records import release_record
from catalog.reports.wording.releases import extent, pairings, rereading, unread


@click.command()
@click.argument("project", required=False)
@as_of_option
@format_option
def releases(project: str | None, as_of: AsOf, output: str) -> None:
    """List the releases of PROJECT, or of every project."""
    with reading(as_of) as view:
        inventory = view.inventory
    projects = [inventory.project(project)] if project else inventory.projects.values()
    listed = [(each, release) for each in projects for release in each.releases.values()]
    if output == "json":
        say_json([release_record(*each) for each in listed])
    elif listed:
        heading = ["project", "release", "date", "follows", "seen", "goes with", "sources"]
        rows = [heading, *(_row(*each) for each in listed)]
        if not any(release.goes_with for _, release in listed):
            rows = [[*row[:-2], row[-1]] for row in rows]
        say_table(rows)
        for line in filter(None, map(unread, projects)):
            say(line)
        for line in rereading([release for _, release in listed]):
            say(line)
    else:
        say("The catalog is empty. Try: opcat ingest pypi:mindspore")


def _row(project: Project, release: Release) -> list[str]:
    return [
        project.name,
        release.version,
        f"{release.released_at:%Y-%m-%d}" if release.released_at else "-",
        project.lineage.previous[release.version] or "-",
        extent(release),
        pairings(release) or "-",
        ", ".join(snapshot.source.name for snapshot in release.snapshots),
    ]
