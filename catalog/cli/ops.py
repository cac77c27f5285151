"""`opcat history` and `opcat show`."""

import sys

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json, say_table
from catalog.model.changes.change import Change
from catalog.model.changes.difference import Severity
from catalog.model.releases.lineage import Boundary
from catalog.model.releases.presence import Presence
from catalog.query.catalog import AsOf
from catalog.query.ops import Op
from catalog.query.view import View
from catalog.reports import answers
from catalog.reports.records import change_record, state_record
from catalog.reports.wording.boundaries import between
from catalog.reports.wording.changes import summary
from catalog.reports.wording.reasons import reason


@click.command()
@click.argument("op")
@project_option
@as_of_option
@format_option
def history(op: str, project: str | None, as_of: AsOf, output: str) -> None:
    """List every change of OP, oldest first."""
    with reading(as_of) as view:
        ops = view.matches(op, project)
        if output == "json":
            say_json([_history_record(view, each) for each in ops])
            return
        for each in ops:
            lifetime, changes = view.lifetime(each), view.history(each)
            seen = f", first seen in {lifetime.first_seen_in}" if lifetime else ""
            say(f"{each.path} ({each.project.name}{seen}){'' if changes else ': no changes'}")
            say_table([_history_row(view, each, change) for change in changes], indent=2)


def _history_record(view: View, op: Op) -> dict[str, object]:
    changes = [
        {
            **change_record(change),
            "exact": _boundary(op, change).exact,
            "event": view.evidence(change).position,
        }
        for change in view.history(op)
    ]
    return {"project": op.project.name, "path": op.path, "changes": changes}


def _boundary(op: Op, change: Change) -> Boundary:
    return op.project.lineage.boundary(change.from_release, change.to_release)


def _history_row(view: View, op: Op, change: Change) -> list[str]:
    broken = f"; breaks {change.broken_call}" if change.broken_call else ""
    if not broken and change.severity is Severity.BREAKING and (why := reason(change)):
        broken = f"; {why}"
    remarks = [between(_boundary(op, change)), f"event {view.evidence(change).position}"]
    return [
        f"{change.from_release} -> {change.to_release}",
        change.severity.lower(),
        f"{summary(change)}{broken} ({'; '.join(filter(None, remarks))})",
    ]


@click.command()
@click.argument("op")
@click.option("--release", help="Default: the newest release that has it.")
@project_option
@as_of_option
@format_option
def show(op: str, release: str | None, project: str | None, as_of: AsOf, output: str) -> None:
    """Show OP as it is in one release."""
    with reading(as_of) as view:
        shown = answers.shown(view, op, release, project)
        if output == "json":
            say_json(
                [
                    {"project": o.project.name, "path": o.path, "release": v, **state_record(state)}
                    for o, v, state in shown
                ]
            )
        else:
            for line in answers.show_lines(view, shown):
                say(line)
    if all(each.state.presence is not Presence.PRESENT for each in shown):
        sys.exit(1)
