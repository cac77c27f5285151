"""`opcat check`: will this code run on that release?"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from catalog.check import checking, declarations, fixing
from catalog.check.code.files import SourceFile
from catalog.check.code.finding import find_files, packaged_files
from catalog.check.report import Report, Threshold
from catalog.check.request import CheckRequest, NotRecorded
from catalog.cli.options import as_of_option
from catalog.cli.terminal import say, say_json, warn
from catalog.model.errors import BadInput
from catalog.model.text import printable
from catalog.query.catalog import AsOf
from catalog.query.view import View
from catalog.reports import checks
from catalog.reports.wording import checks as words
from catalog.runtime.collector import collector_paused
from ingest.code import read_code
from ingest.commands.fetching import (
    FetchingCommand,
    advice,
    advising,
    fetch_option,
    fetcher_if,
    view_of,
)
from ingest.sources.git.worktree import path_in_repository
from ingest.sources.packaging import requirements


@click.command(cls=FetchingCommand)
@click.argument("sources", nargs=-1, required=True, metavar="PATH|WHEEL|pypi:PIN...")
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
    help="List what breaks there, or in `latest`. Without it, say which releases it runs on.",
)
@click.option(
    "--from",
    "origins",
    multiple=True,
    metavar="[PROJECT==]VERSION",
    help="Also list the risky changes since this release that touch the code.",
)
@click.option(
    "--declared",
    is_flag=True,
    help="Check every release that the code's own requirement admits.",
)
@click.option("--target", metavar="CHIP", help="Also say how its ops run on this Ascend chip.")
@click.option("--dtype", help="With --target: the dtype in which the model runs, such as bf16.")
@click.option(
    "--exclude",
    "excluded",
    multiple=True,
    metavar="GLOB",
    help="Leave out the files and folders that fit. May be repeated.",
)
@click.option("--fix", is_flag=True, help="Rewrite moved names, and renames that a source states.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also inferred renames.")
@click.option(
    "--diff",
    "--dry-run",
    "preview",
    is_flag=True,
    help="Show what --fix would change, and change nothing.",
)
@click.option(
    "--fail-on",
    type=click.Choice([each.value for each in Threshold], case_sensitive=False),
    default="breaking",
    show_default=True,
    help="What makes the exit status 1.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "github", "sarif"]),
    default="text",
    show_default=True,
)
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="List every risky line, and each use that was not checked.",
)
@fetch_option
@as_of_option
def check(
    sources: tuple[str, ...],
    projects: tuple[str, ...],
    releases: tuple[str, ...],
    origins: tuple[str, ...],
    declared: bool,
    target: str | None,
    dtype: str | None,
    excluded: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    preview: bool,
    fail_on: str,
    output: str,
    verbose: bool,
    fetch: bool,
    as_of: AsOf,
) -> None:
    """Check Python files, notebooks and wheels against releases, without running them.

    The comment `# opcat: ignore` silences a line.
    """
    paths = [Path(each) for each in sources if not _is_package(each)]
    packages = list(filter(_is_package, sources))
    if (fix or preview) and packages:
        raise BadInput(f"--fix rewrites files, and {packages[0]} is a package")
    if (fix or preview) and not (releases or declared):
        raise BadInput("--fix needs a --release, or --declared, to fix the code for")
    if unsafe_fixes and not (fix or preview):
        raise BadInput("--unsafe-fixes needs --fix or --diff")
    fixes = fixing.FixRequest(paths, unsafe_fixes) if fix or preview else None
    with fetcher_if(fetch, as_of) as fetcher:
        files, lines = _packaged(packages, excluded)
        files += find_files(paths, excluded) if paths else []
        lines += requirements.lines_near(paths) if declared else []
        request = CheckRequest(projects, releases, origins, lines if declared else None)
        request = request._replace(target=target, dtype=dtype)
        if fetcher:
            from ingest.fetching.checking import fetch_needed

            request = fetch_needed(fetcher, files, request)
        # Nearly all that is made lives to the end, so collecting would only cost a third more.
        with view_of(fetcher, as_of) as view, collector_paused(freeze=True):
            try:
                with advising(NotRecorded, offer=not fetch):
                    report = checking.check(view, files, request._replace(fix=fixes))
            except checking.NothingToCheck as error:
                if fetch or not error.imports:
                    raise
                if releases or declared:
                    raise BadInput(f"{error}\n{advice('read what it imports')}") from None
                covering = words.covering_command(sources, error.imports)
                raise BadInput(f"{error}\nTo check what it imports, run: {covering}") from None
            if report.rewrites and not preview:
                report = _fixed(view, files, request, report)
    for line in checks.warnings(report):
        warn(line)
    if preview:
        _show_preview(report, output)
    else:
        covering = words.covering_command(sources, report.unchecked_imports)
        _show(report, output, covering, verbose=verbose, fixed=fix)
    if refusal := words.unread(report):
        raise BadInput(refusal)
    if report.fails(Threshold(fail_on)):
        raise click.exceptions.Exit(1)


def _fixed(
    view: View, files: Sequence[SourceFile], request: CheckRequest, planned: Report
) -> Report:
    """Write the fixes, and return the report on what is left."""
    try:
        fixing.write(planned.rewrites)
        report = checking.check(view, files, request)
    except BaseException:
        for file in fixing.written(planned.rewrites):
            warn(f"{file} was fixed before the run stopped")
        raise
    return report._replace(fixes=planned.fixes, rewrites=planned.rewrites)


def _is_package(source: str) -> bool:
    is_archive = source.lower().endswith((".whl", ".tar.gz")) and not Path(source).is_dir()
    return is_archive or source.startswith("pypi:")


def _packaged(
    sources: Sequence[str], excluded: Sequence[str]
) -> tuple[list[SourceFile], list[declarations.Line]]:
    files: list[SourceFile] = []
    lines: list[declarations.Line] = []
    for source in sources:
        code = read_code(source)
        for note in code.notes:
            warn(note)
        if not code.files:
            raise BadInput(f"{code.name} has no Python files")
        files += packaged_files(code.name, code.files, excluded)
        lines += code.declared
    return files, lines


def _show(report: Report, output: str, covering: str, *, verbose: bool, fixed: bool) -> None:
    if output == "json":
        say_json(checks.as_json(report))
    elif output == "sarif":
        say_json(checks.as_sarif(report, covering, path_in_repository))
    elif output == "github":
        for line in checks.as_github(report, covering, path_in_repository):
            say(line)
    else:
        fixes = checks.fixes_as_text(report, written=True) if fixed else ()
        for line in (*fixes, *checks.as_text(report, covering, verbose=verbose)):
            say(line)


def _show_preview(report: Report, output: str) -> None:
    diff = b"".join(map(checks.as_diff, report.rewrites))
    if output == "json":
        say_json({**checks.as_json(report), "diff": diff.decode(errors="replace")})
        return
    if sys.stdout.isatty():
        for line in diff.decode(errors="replace").expandtabs().splitlines():
            say(line)
    else:
        click.echo(diff, nl=False)
    for line in checks.fixes_as_text(report, written=False):
        click.echo(printable(line), err=True)
