"""`opcat check`: will this code run on that release?"""

from pathlib import Path

import click

from catalog.check import check as check_code
from catalog.check.output import as_github, as_json, as_text
from catalog.cli.options import as_of_option, reading
from catalog.cli.terminal import say, say_json, warn
from catalog.model.changes.difference import Severity
from catalog.query.catalog import AsOf


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--project",
    "projects",
    multiple=True,
    help="May be repeated. By default, each catalogued project that the code imports.",
)
@click.option(
    "--release",
    "releases",
    multiple=True,
    metavar="[PROJECT==]VERSION",
    help="List what breaks there. Without it, say which releases the code runs on.",
)
@click.option(
    "--from",
    "origins",
    multiple=True,
    metavar="[PROJECT==]VERSION",
    help="Also list the risky changes since this release that touch the code.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["breaking", "risky"]),
    default="breaking",
    show_default=True,
    help="What makes the exit status 1.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    show_default=True,
)
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="List every risky line, and each use that was not checked.",
)
@as_of_option
def check(
    paths: tuple[Path, ...],
    projects: tuple[str, ...],
    releases: tuple[str, ...],
    origins: tuple[str, ...],
    fail_on: str,
    output: str,
    verbose: bool,
    as_of: AsOf,
) -> None:
    """Check Python files and notebooks against releases, without running them.

    The comment `# opcat: ignore` silences a line.
    """
    with reading(as_of) as view:
        report = check_code(view, paths, projects, releases, origins)
    for location, cause in report.unreadable:
        warn(f"{location.text}: not checked: {cause}")
    if output == "json":
        say_json(as_json(report))
    else:
        for line in as_github(report) if output == "github" else as_text(report, verbose=verbose):
            say(line)
    if report.fails(Severity(fail_on.upper())):
        raise click.exceptions.Exit(1)
