"""`opcat history` and `opcat show`."""

import json
import sys
from collections.abc import Iterator

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json, say_table
from catalog.model.changes.change import Change
from catalog.model.ops.definition import CLASS_KINDS, Claim, Definition
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.presence import Presence, State
from catalog.query.catalog import AsOf
from catalog.query.ops import Op
from catalog.query.view import View
from catalog.reports.records import change_record, state_record
from catalog.reports.wording import lifetimes as sentences
from catalog.reports.wording.changes import summary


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
            say_table([_history_row(view, change) for change in changes], indent=2)


def _history_record(view: View, op: Op) -> dict[str, object]:
    changes = [
        {**change_record(change), "event": view.evidence(change).position}
        for change in view.history(op)
    ]
    return {"project": op.project.name, "path": op.path, "changes": changes}


def _history_row(view: View, change: Change) -> list[str]:
    broken = f"; breaks {change.broken_call}" if change.broken_call else ""
    return [
        f"{change.from_release} -> {change.to_release}",
        change.severity.lower(),
        f"{summary(change)}{broken} (event {view.evidence(change).position})",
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
        ops = view.matches(op, project)
        # Of tied ops, only some may be in a project that has this release.
        ops = [each for each in ops if release and each.project.find(release)] or ops
        versions = {each: _version(view, each, release) for each in ops}
        shown = [
            (each, version, view.timeline(each)[version]) for each, version in versions.items()
        ]
        if output == "json":
            say_json(
                [
                    {"project": o.project.name, "path": o.path, "release": v, **state_record(state)}
                    for o, v, state in shown
                ]
            )
        else:
            for each, version, state in shown:
                say(f"{each.path} in {each.project.name} {version}: {_presence(state)}")
                say_table(list(_facts(view, each, state)), indent=2)
    if all(state.presence is not Presence.PRESENT for *_, state in shown):
        sys.exit(1)


def _version(view: View, op: Op, release: str | None) -> str:
    if release is not None:
        return op.project.release(release).version
    lifetime = view.lifetime(op)
    return (lifetime.releases if lifetime else op.project.lineage.versions)[-1]


def _presence(state: State) -> str:
    found = state.definition
    if found is None:
        return "absent" if state.presence is Presence.ABSENT else "unknown"
    words = ["public" if state.public else "internal", found.kind.lower()]
    if found.claim is not Claim.DEFINED:
        words = [f"{found.kind.lower()},", found.claim.lower().replace("_", " ")]
    return " ".join(words) + (", deprecated" if found.deprecated else "")


def _facts(view: View, op: Op, state: State) -> Iterator[list[str]]:
    if found := state.definition:
        yield from _signatures(found)
        if found.targets is not None:
            yield ["targets", ", ".join(found.targets) or "none"]
        for name, value in (found.attributes or {}).items():
            yield [name, json.dumps(value, ensure_ascii=False)]
        if found.defined_at != op.path:
            yield ["defined at", found.defined_at]
        if found.file:
            yield ["file", found.file]
    if lifetime := view.lifetime(op):
        yield ["present in", sentences.brief(lifetime)]


def _signatures(found: Definition) -> Iterator[list[str]]:
    roles = list(SignatureRole) if found.kind in CLASS_KINDS else [SignatureRole.CALL]
    for role in roles if found.signatures is not None else ():
        overloads = found.overloads(role)
        if overloads is None:
            yield [role.lower(), "unknown"]
        for signature in overloads or ():
            mutated = ", ".join(each.name for each in signature.parameters if each.mutated)
            yield [
                role.lower(),
                signature.written(typed=True) + (mutated and f", writes to {mutated}"),
            ]
