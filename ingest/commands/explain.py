"""`opcat explain`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click

from catalog import explain as explaining
from catalog.cli.options import as_of_option, format_option, project_option
from catalog.cli.terminal import say, say_json
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Obstacle
from catalog.model.errors import BadInput, NotFound
from catalog.model.releases.distributions import distribution_of
from catalog.query.catalog import AsOf
from catalog.reports.wording.diagnoses import diagnosis_record, summary
from ingest.commands.fetching import (
    FetchingCommand,
    advice,
    advise_if_inexact,
    advising,
    fetch_option,
    fetcher_if,
    view_of,
)
from ingest.fetching.leads import first_error, leads
from ingest.sources.environment import Environment, read_environment


# A log's line may begin with a dash.
@click.command(cls=FetchingCommand, context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--env",
    metavar="ENV",
    type=click.Path(path_type=Path),
    help="The environment that gave the error, as for `opcat doctor`.",
)
@project_option
@fetch_option
@as_of_option
@format_option
def explain(
    text: tuple[str, ...],
    env: Path | None,
    project: str | None,
    fetch: bool,
    as_of: AsOf,
    output: str,
) -> None:
    """Say what caused an error, and which releases to pin. With -, read it from standard input."""
    if option := next((each for each in text if each[:2] == "--" and each[2:].isalpha()), None):
        raise click.NoSuchOption(option)
    pasted = _standard_input() if text == ("-",) else " ".join(text)
    if not pasted.strip():
        raise BadInput("there is no text to explain; give an error or a traceback")
    offer = not fetch and as_of is None
    environment = read_environment(env) if env else None
    installed = environment.versions if environment else None
    distribution = environment.project_of if environment else distribution_of
    attempts = partial(explaining.attempts, text=pasted, installed=installed)
    with fetcher_if(fetch, as_of) as fetcher:
        if fetcher:
            from ingest.fetching.explaining import fetch_needed

            fetch_needed(
                fetcher, lambda view, one: attempts(view, project=one), project, distribution
            )
        with view_of(fetcher, as_of) as view, advising(NotFound, offer=offer):
            found = explaining.explain(view, pasted, project, installed)
            way_on = None
            if offer and isinstance(found, Doubt):
                way_on = _advice(attempts(view, project=project), found, distribution)
    if environment and not isinstance(found, Doubt):
        found = [each._replace(used_by=_used_by(each, environment)) for each in found]
    if output == "json":
        say_json([] if isinstance(found, Doubt) else list(map(diagnosis_record, found)))
    if isinstance(found, Doubt):
        from catalog.reports.wording.doubts import cannot_tell

        raise NotFound("\n".join(filter(None, [cannot_tell(found), way_on])))
    if output == "text":
        for diagnosis in found:
            say(summary(diagnosis))
        if offer:
            advise_if_inexact(found[0].op.project, found[0].lifetime)


def _used_by(diagnosis: Diagnosis, environment: Environment) -> tuple[str, str] | None:
    """Return the owner of the innermost frame outside the project that the error is about."""
    for owner in map(environment.distribution_at, diagnosis.files):
        if owner is None or owner.name != diagnosis.op.project.name:
            return owner and (owner.name, owner.version)
    return None


def _advice(
    attempts: Iterable[tuple[Context, Conclusion]], found: Doubt, distribution: Callable[[str], str]
) -> str | None:
    """Return the command with `--fetch`, if more releases could give an answer."""
    if found.obstacle in (Obstacle.NOT_INSTALLED, Obstacle.INSTALLED_RELEASE_WORKS):
        return None
    first = first_error(attempts)
    names = " or ".join(each.project for each in leads(*first, distribution)) if first else ""
    return advice(f"read the few releases of {names} that tell") if names else None


def _standard_input() -> str:
    with click.open_file("-", encoding="utf-8", errors="replace") as stream:
        return str(stream.read(explaining.LONGEST_PASTE + 1))
