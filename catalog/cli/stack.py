"""`opcat stack`."""

from collections.abc import Sequence

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json
from catalog.model.errors import BadInput, NotFound
from catalog.model.log.inventory import Inventory, Release
from catalog.query.catalog import AsOf
from catalog.query.stack import stacks
from catalog.query.stack.layers import expected_project
from catalog.query.stack.pairing import matched
from catalog.reports.stacks import stack_lines, stack_record
from catalog.reports.wording.stacks import how_to_add


@click.command()
@click.argument("op")
@click.option(
    "--release",
    "pins",
    metavar="PROJECT==VERSION",
    multiple=True,
    help="Use this release, and in the other layers those that go with it. May be repeated.",
)
@click.option("--target", metavar="CHIP", help="Show one chip, with each combination of dtypes.")
@project_option
@as_of_option
@format_option
def stack(
    op: str, pins: Sequence[str], target: str | None, project: str | None, as_of: AsOf, output: str
) -> None:
    """Show the way from OP down to kernels, chips and dtypes, and what may call it."""
    with reading(as_of) as view:
        chosen, substitutes = matched(view.inventory, _releases(view.inventory, pins))
        try:
            found = stacks(view, op, project, chosen)
        except NotFound as error:
            expected = expected_project(op)
            if expected is None or view.inventory.find(expected):
                raise
            raise NotFound("\n".join([str(error), *how_to_add(expected)])) from None
    if output == "json":
        say_json([stack_record(each, target, substitutes) for each in found])
        return
    for line in stack_lines(found, target, substitutes):
        say(line)


def _releases(inventory: Inventory, pins: Sequence[str]) -> dict[str, Release]:
    chosen: dict[str, Release] = {}
    for pin in pins:
        name, _, version = (each.strip() for each in pin.partition("=="))
        if not (name and version):
            raise BadInput(f"--release takes PROJECT==VERSION, such as cann==9.0.0, not {pin!r}")
        release = inventory.project(name).release(version)
        if chosen.setdefault(release.project, release) is not release:
            raise BadInput(f"--release names two releases of {release.project}")
    return chosen
