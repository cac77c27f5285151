"""Where two sources of one release cannot both be right."""

from collections.abc import Iterable, Iterator

from catalog.model.changes.compare import compare_states
from catalog.model.ops.paths import is_module_key
from catalog.model.releases.presence import Contents, look_up
from catalog.model.releases.snapshot import Source
from catalog.reports.wording.changes import summarise


def may_differ(first: Source, second: Source) -> bool:
    """Wheels with different tags are different builds of the release."""
    return bool(first.build and second.build and first.build != second.build)


def contradictions(recorded: Contents, offered: Contents, paths: Iterable[str]) -> Iterator[str]:
    """One line for each, worded as a change from `recorded` to `offered`."""
    for path in paths:
        if is_module_key(path):
            continue
        before, after = look_up(recorded, path), look_up(offered, path)
        definition = after.definition or before.definition
        if definition:
            for difference in compare_states(before, after):
                yield f"{path}: {summarise(difference, definition)}"
