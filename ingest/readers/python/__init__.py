"""Reads the ops of a Python package from its source, without importing or running it.

`parsing` turns each file into a summary that depends on its bytes alone. `linking` follows the
summaries in the order in which Python would import them, and lists what the names lead to.
"""

from collections.abc import Callable

from catalog.model.errors import BadInput
from catalog.model.releases.coverage import Coverage
from ingest.readers.python.collector import collector_paused
from ingest.readers.python.layout import ModuleFiles, find_modules, source_paths
from ingest.readers.python.linking.entries import list_entries
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.profiles import profile_of
from ingest.readers.python.parsing.summariser import Summariser
from ingest.readers.python.summary import Unparsable
from ingest.readers.reader import PackageFiles, Reading

__all__ = ["READER_VERSION", "Summariser", "read_python"]

READER_VERSION: int = 1


def read_python(
    project: str,
    files: PackageFiles,
    summariser: Summariser,
    progress: Callable[[int, int], None] | None = None,
) -> Reading:
    """`project` is a normalised name. `progress` is told the files parsed and their total."""
    layout = find_modules(files)
    profile = profile_of(project)
    with collector_paused():
        summaries = summariser.summarise(
            {path: files[path] for path in source_paths(layout)}, progress
        )
        try:
            modules = Program(layout, summaries, profile).import_all()
            entries = list_entries(modules, profile)
        except RecursionError:
            raise BadInput(f"{project}: its imports and blocks are nested too deeply") from None
    warnings = tuple(
        f"{path} could not be parsed, so what it defines is unknown: {summary.reason}"
        for path, summary in sorted(summaries.items())
        if isinstance(summary, Unparsable)
    )
    unread = {module.name for module in modules if module.unread}
    for module in modules:
        # Each function refers back to its module; this spares the cycle collector the work.
        module.names.clear()
        module.stub_imports.clear()
    return Reading(entries, _coverage(layout, unread), warnings)


def _coverage(layout: dict[str, ModuleFiles], unread: set[str]) -> Coverage:
    rules = {"": True}
    for name in layout:
        if name in unread:
            rules[name] = False
        elif name.rpartition(".")[0] in unread:
            rules[name] = True
    return Coverage(rules)
