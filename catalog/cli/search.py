"""`opcat search`."""

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json
from catalog.query.catalog import AsOf
from catalog.query.lifetimes import About
from catalog.query.results import Result, results_of
from catalog.reports import answers
from catalog.reports.records import Record, lifetime_record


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
        if output == "text":
            for line in answers.search_lines(view, wanted, project, limit):
                say(line)
        elif hits := answers.search_hits(view, wanted, project):
            say_json(list(map(_record, results_of(view, hits[:limit]))))
        else:
            raise answers.no_match(wanted)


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
