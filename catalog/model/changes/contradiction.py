"""Where two sources of one release cannot both be right."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from catalog.model.changes.compare import compare_states
from catalog.model.changes.difference import Difference
from catalog.model.errors import BadInput
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import is_module_key
from catalog.model.releases.presence import Contents, look_up
from catalog.model.releases.snapshot import Snapshot, Source


class Disagreement(NamedTuple):
    path: str
    definition: Definition
    difference: Difference
    """From what is recorded to what is offered."""


class Contradiction(BadInput):
    """A source disagrees with what is recorded for its release."""

    def __init__(self, offered: Snapshot, recorded: Source, found: Sequence[Disagreement]) -> None:
        super().__init__(
            f"{offered.source.name} contradicts {recorded.name}, which is recorded for "
            f"{offered.project} {offered.release}"
        )
        self.disagreements = found


def may_differ(first: Source, second: Source) -> bool:
    """Wheels with different tags are different builds of the release."""
    return bool(first.build and second.build and first.build != second.build)


def are_different_parts(first: Source, second: Source) -> bool:
    return bool(first.part and second.part and first.part != second.part)


def disagreements(
    recorded: Contents, offered: Contents, paths: Iterable[str]
) -> Iterator[Disagreement]:
    for path in paths:
        if is_module_key(path):
            continue
        before, after = look_up(recorded, path), look_up(offered, path)
        definition = after.definition or before.definition
        if definition:
            for difference in compare_states(before, after):
                yield Disagreement(path, definition, difference)
