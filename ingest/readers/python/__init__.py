"""Reads the ops of a Python package from its source, without importing or running it.

`parsing` turns each file into a summary that depends on its bytes alone. `linking` follows the
summaries in the order in which Python would import them. `describing` lists what the names lead
to, with what `prose` finds in docstrings and messages, and what `wrapping` finds that
decorators do. A `Profile` adds a framework's knowledge.
"""

import sys
from collections.abc import Callable, Mapping

from catalog.model.errors import BadInput
from catalog.model.releases.coverage import Coverage
from ingest.readers.python.describing.entries import list_entries
from ingest.readers.python.layout import ModuleFiles, find_modules
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.parsing.summariser import Summariser
from ingest.readers.python.profile import Profile
from ingest.readers.python.summary import Summary, Unparsable
from ingest.readers.reader import PackageFiles, Reading

__all__ = ["READER_VERSION", "Summariser", "link", "read_python"]

READER_VERSION: int = 3


def read_python(
    project: str,
    files: PackageFiles,
    summariser: Summariser,
    progress: Callable[[int, int], None] | None = None,
    profile: Profile | None = None,
) -> Reading:
    """`project` is a normalised name. `progress` is told the files parsed and their total."""
    profile = profile or Profile()
    pieces = summariser.pieces(files, profile.note_taker(), progress)
    return link(project, files, summariser.assembler.summaries(pieces), profile)


def link(
    project: str, files: PackageFiles, summaries: Mapping[str, Summary], profile: Profile
) -> Reading:
    """Read a package whose files have been summarised."""
    layout = find_modules(files)
    failures = {path: each for path, each in summaries.items() if isinstance(each, Unparsable)}
    program = Program(layout, summaries, files)
    try:
        program.known_calls = profile.known_calls(program)
        program.import_all()
        profile.complete(program)
        program.finish_star_imports()
        entries, describer = list_entries(program, profile, profile.amended)
    except RecursionError:
        raise BadInput(f"{project}: its imports and blocks are nested too deeply") from None
    warnings = tuple(
        f"{path} could not be parsed, so what it defines is unknown: {failure.reason}"
        for path, failure in sorted(failures.items())
    )
    unread = {module.name for module in program.modules.values() if module.unread}
    reading = Reading(entries, _coverage(layout, unread), warnings, unparsed=tuple(failures))
    if any(each.is_syntax for each in failures.values()):
        reading = reading._replace(parsed_with="{}.{}".format(*sys.version_info))
    reading = profile.finished(reading, describer)
    for module in program.modules.values():
        # Each function refers back to its module; this spares the cycle collector the work.
        for table in (module.names, module.variables, module.stub_imports, module.hidden):
            table.clear()
    return reading


def _coverage(layout: dict[str, ModuleFiles], unread: set[str]) -> Coverage:
    rules = {"": True}
    for name in layout:
        if name in unread:
            rules[name] = False
        elif name.rpartition(".")[0] in unread:
            rules[name] = True
    return Coverage(rules)
