"""`opcat ingest` and `opcat snapshot`."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce
from typing import Any

import click

from catalog.cli.keeping import keep_changes
from catalog.cli.terminal import say, warn
from catalog.model.errors import BadInput
from catalog.model.ops.paths import LONGEST_NAME
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import project_name, release_name, version_key
from catalog.reports.wording import ingests
from catalog.store.db.database import Database
from catalog.store.db.opening import open_database
from catalog.store.write.recording import Author, Recorder, current_actor
from ingest.ingestion import AlreadyRecorded, Ingestion, Recorded, Skipped
from ingest.pipeline import Pipeline, rare_collections
from ingest.plan import Failures, Options, make_plan
from ingest.progress import Display
from ingest.readers.formats import READERS
from ingest.readers.snapshots.reading import dump_snapshot
from ingest.readers.tree import Workspace
from ingest.sources.locating import Locator

Command = Callable[..., None]


def _name(normalised: Callable[[str], str]) -> Callable[[str], str]:
    def name(text: str) -> str:
        if not text.strip() or not text.isprintable():
            raise ValueError("it is empty, or has characters that cannot be printed")
        if len(text) > LONGEST_NAME:
            raise ValueError(f"it is longer than {LONGEST_NAME} characters")
        return normalised(text)

    return name


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a day such as 2025-10-31") from None


def _applied(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


finding_options = _applied(
    click.option("--project", type=_name(project_name), help="The project's name."),
    click.option("--schemas-only", is_flag=True, help="Read only a package's op schemas."),
    click.option("--sdist", is_flag=True, help="From the index, read sdists instead of wheels."),
    click.option("--index-url", metavar="URL", help="The package index. Default: pip's."),
    click.option("--offline", is_flag=True, help="Never use the index."),
)
_source_options = _applied(
    finding_options,
    click.option("--release", type=_name(release_name), metavar="VERSION", help="Its version."),
    click.option("--part", type=_name(str.strip), metavar="NAME", help="One part of a release."),
    click.option("--base", type=_name(release_name), metavar="VERSION", help="A diff's old side."),
    click.option("--format", type=click.Choice(list(READERS)), help="Force a file's reader."),
)


@contextmanager
def _pipeline(
    sources: Sequence[str],
    failures: Failures,
    index_url: str | None,
    offline: bool,
    sdist: bool,
    **flags: Any,
) -> Iterator[Pipeline]:
    options = Options(**flags)
    with rare_collections(), Locator(index_url, offline, sdist) as locator, Workspace() as shared:
        try:
            plan = make_plan(sources, options, locator, failures)
            warn_all(locator.take_notes())
            yield Pipeline(plan, options, locator, shared, Display())
        finally:
            warn_all(locator.take_notes())


def warn_all(lines: Iterable[str]) -> None:
    for line in lines:
        warn(line)


def check_reason(replace: bool, reason: str | None) -> None:
    if replace and not (reason and reason.strip()):
        raise BadInput("--replace needs --reason TEXT, which is kept in the audit log")


def record(
    database: Database,
    sources: Sequence[str],
    released_at: datetime | None,
    actor: str | None,
    replace: bool,
    reason: str | None,
    keep_corrections: bool = False,
    **flags: Any,
) -> Generator[str, None, None]:
    """Record the sources, and yield a line for each release. Failures are raised at the end."""
    failures, said = Failures(), set[tuple[str, str]]()
    recorder = Recorder(database, Author(actor or current_actor(), reason))
    with _pipeline(sources, failures, **flags) as pipeline:
        options = pipeline.options
        ingestion = Ingestion(
            pipeline, database, recorder, failures, replace, released_at, keep_corrections
        )
        for outcome in ingestion.run():
            warn_all(pipeline.locator.take_notes())
            match outcome:
                case Recorded(receipt, source, complete):
                    project, release = receipt.project, receipt.release
                    # A file that does not parse is mostly the same in every release.
                    new = [each for each in source.warnings if (project, _cause(each)) not in said]
                    said.update((project, _cause(each)) for each in new)
                    warn_all(ingests.warnings(project, release, new, receipt.warnings))
                    yield ingests.recorded(receipt, complete=complete, part=source.part)
                case AlreadyRecorded(package, dated):
                    project, release = package.project, package.release
                    yield ingests.already_recorded(project, release, options.part, dated)
                case Skipped(package):
                    warn(ingests.skipped(package.project, package.release, options.schemas_only))
    failures.raise_any()


def _cause(warning: str) -> str:
    return re.sub(r"\bline \d+", "", warning)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@_source_options
@click.option("--released-at", type=_moment, metavar="DAY", help="Set or correct the date.")
@click.option("--actor", type=_name(str.strip), help="Who records this. Default: your login.")
@click.option("--replace", is_flag=True, help="Supersede what is recorded for the release.")
@click.option("--reason", metavar="TEXT", help="Why, for the audit log. Needed by --replace.")
def ingest(**arguments: Any) -> None:
    """Record releases in the catalog.

    SOURCE is a wheel, an sdist, a source folder, a file in any known format, - for standard
    input, pypi:REQUIREMENT, or git:REPO[#REF]. What is already recorded is skipped, so running
    again continues.

    \b
      opcat ingest pypi:mindspore
      opcat ingest 'pypi:torch>=2.4' --schemas-only
      opcat ingest git:.
      opcat ingest git:ops-nn#v9.1.0 --project cann --part ops-nn
      opcat ingest ascendc_config.json --release 9.1.0
    """
    check_reason(arguments["replace"], arguments["reason"])
    with open_database() as database, closing(record(database, **arguments)) as lines:
        try:
            for line in lines:
                say(line)
        except BadInput:
            keep_changes(database)  # The other sources were recorded.
            raise
        keep_changes(database)


@click.command()
@click.argument("source")
@_source_options
@click.option("--released-at", type=_moment, metavar="DAY", help="The release's date.")
def snapshot(source: str, released_at: datetime | None, **flags: Any) -> None:
    """Print a release as snapshot JSON.

    SOURCE is as for `opcat ingest`; where it holds several releases, --release picks one. No
    database is used.
    """
    failures = Failures()
    with _pipeline([source], failures, **flags) as pipeline:
        failures.raise_any()
        chosen = _only_snapshot(pipeline)
    warn_all(ingests.warnings(chosen.project, chosen.release, chosen.source.warnings))
    text = dump_snapshot(replace(chosen, released_at=released_at or chosen.released_at))
    click.echo(text.encode(), nl=not text.endswith("\n"))


def _only_snapshot(pipeline: Pipeline) -> Snapshot:
    plan, wanted = pipeline.plan, pipeline.options.release
    if plan.files:
        snapshots = pipeline.read_file(plan.files[0])
        picked = [
            s for s in snapshots if not wanted or version_key(s.release) == version_key(wanted)
        ]
        if len(picked) != 1:
            raise _several([each.release for each in snapshots])
        return picked[0]
    if len(plan.packages) > 1:
        raise _several([each.release for each in plan.packages])
    (only,) = (read() for _, read in pipeline.read_packages(plan.packages))
    return only


def _several(releases: list[str]) -> BadInput:
    return BadInput(f"the source holds {', '.join(releases)}; pick one with --release")
