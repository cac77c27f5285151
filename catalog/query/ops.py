"""An op, and its state in every release."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.model.log.inventory import Project
from catalog.model.releases.comparable import evened
from catalog.model.releases.presence import State
from catalog.query.loading.loader import Loader
from catalog.store.read.rows import OpRow

Timeline = dict[str, State]
"""By release, in version order."""


class Op(NamedTuple):
    project: Project
    path: str


def timelines(loader: Loader, ops: Collection[Op]) -> dict[Op, Timeline]:
    states = loader.states([(each, op.path) for op in ops for each in op.project.releases.values()])
    return {
        op: evened({v: states[release, op.path] for v, release in op.project.releases.items()})
        for op in ops
    }


def newest_row(loader: Loader, op: Op) -> OpRow | None:
    """From the newest release that stores a loaded path; None if only withdrawn sources did."""
    for release in reversed(op.project.releases.values()):
        if row := loader.stored_row(release, op.path) or loader.module_row(release, op.path):
            return row
    return None
