"""`opcat search`."""

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json, say_table
from catalog.model.errors import NotFound
from catalog.query.catalog import AsOf
from catalog.query.lifetimes import About
from catalog.query.results import Result, results_of
from catalog.query.search import Wanted
from catalog.query.view import View
from catalog.reports.records import Record, lifetime_record
from catalog.reports.wording.lifetimes import brief
from catalog.reports.wording.results import about, no_answer


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", default=20, type=click.IntRange(1), show_default=True)
@project_option
@as_of_option
@format_option
def search(
    text: tuple[str, ...], limit: int, project: str | None, as_of: AsOf, output: str
) -> None:
    """Find ops by name, by parameter, by both, or by a pasted Python error."""
    wanted = " ".join(text)
    with reading(as_of) as view:
        hits = view.search(_sought(wanted) if " " in wanted else wanted, project)
        shown = results_of(view, hits[:limit])
        causes = _causes(view, wanted, project) if output == "text" and " " in wanted else []
    if not (hits or causes):
        raise NotFound(f"nothing in the catalog matches {wanted[-200:]}")
    if output == "json":
        say_json(list(map(_record, shown)))
        return
    for line in [*causes, ""] if causes and hits else causes:
        say(line)
    say_table([_row(each) for each in shown])
    if len(hits) > limit:
        say(f"and {len(hits) - limit:,} more; raise --limit to see them")


def _sought(text: str) -> Wanted | str:
    from catalog.explain.searching import sought  # slow to import, and one word is no error

    return sought(text)


def _causes(view: View, text: str, project: str | None) -> list[str]:
    """A row's releases are a namesake's as often as not, so an error gets its own answer first."""
    from catalog.explain import explain
    from catalog.reports.wording.diagnoses import summary

    found = explain(view, text, project)
    return list(map(summary, found)) if isinstance(found, list) else []


def _row(result: Result) -> list[str]:
    hit, answer = result
    if answer is None:
        when = no_answer(result)
    else:
        when = " in ".join(filter(None, [about(answer), brief(answer.lifetime)]))
    return [hit.op.path, hit.op.project.name, hit.kind.lower(), when]


def _record(result: Result) -> Record:
    hit, answer = result
    subjects = {answer.about: answer.subject} if answer else {}
    return {
        "project": hit.op.project.name,
        "path": hit.op.path,
        "kind": hit.kind,
        "parameter": subjects.get(About.PARAMETER),
        "target": subjects.get(About.TARGET) or (answer and answer.target),
        "dtype": subjects.get(About.DTYPE),
        **(lifetime_record(answer.lifetime) if answer else {}),
    }
