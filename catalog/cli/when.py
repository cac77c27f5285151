"""`opcat when`."""

import sys

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json
from catalog.model.errors import NotFound
from catalog.query import lifetimes
from catalog.query.catalog import AsOf
from catalog.reports.records import answer_record
from catalog.reports.wording.lifetimes import sentence
from catalog.reports.wording.misses import miss


@click.command()
@click.argument("op")
@click.argument("name", required=False)
@click.option("--target", metavar="CHIP", help="The chip on which a kernel takes the dtype NAME.")
@project_option
@as_of_option
@format_option
def when(
    op: str, name: str | None, target: str | None, project: str | None, as_of: AsOf, output: str
) -> None:
    """Say when OP came and went, or its parameter, target or dtype NAME.

    \b
      opcat when EmptyLike pin_memory
      opcat when ScatterElementsV2 bool --target ascend910b
    """
    with reading(as_of) as view:
        ops = lifetimes.concerned(view, view.matches(op, project), name, target)
        by_op = {each: lifetimes.answers(view, each, name, target) for each in ops}
        misses = [miss(view, each, name, target) for each, found in by_op.items() if not found]
        only_raise = all(lifetimes.never_worked(view, each) for each in ops)
    answers = [answer for found in by_op.values() for answer in found]
    if not answers and (output == "json" or not only_raise):
        raise NotFound("\n".join(misses))
    if output == "json":
        say_json(list(map(answer_record, answers)))
        return
    for line in [*map(sentence, answers), *misses]:
        say(line)
    if not answers:
        sys.exit(1)
