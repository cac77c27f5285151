"""A whole tree, read by every reader that finds something of its own in it."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.frameworks import readers as python_frameworks
from ingest.readers.frameworks import registry
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader


class PackageReader(NamedTuple):
    """Readers that make one snapshot together, under one name in the log."""

    name: str
    readers: Sequence[TreeReader]
    unsought: frozenset[Fact] = frozenset()

    @property
    def version(self) -> int:
        """A sum rises whenever any reader's version does."""
        return sum(reader.version for reader in self.readers)

    def wants(self, tree: Tree) -> set[str]:
        return {path for reader in self.readers for path in reader.wants(tree)}

    def prepare(self, tree: Tree) -> None:
        # A file whose content is known by id may never have to be read.
        tree.read(path for path in self.wants(tree) if tree.files.content_id(path) is None)
        for reader in self.readers:
            if reader.prepare:
                reader.prepare(tree)

    def read(self, tree: Tree) -> Reading:
        found = Reading({}, Coverage({}, self.unsought))
        for reader in self.readers:
            started = tree.started.pop(reader.name, None)
            if reading := started() if started else reader.read(tree, found):
                found = _combined(found, reading)
        tree.workspace.next_tree()
        return found


WHOLE = PackageReader("package", (*python_frameworks.TREE_READERS, *registry.TREE_READERS))
SCHEMAS_ONLY = PackageReader("package-schemas", python_frameworks.SCHEMA_READERS, frozenset(Fact))


def _combined(earlier: Reading, later: Reading) -> Reading:
    return Reading(
        earlier.entries | later.entries,
        Coverage(
            {**earlier.coverage.rules, **later.coverage.rules},
            earlier.coverage.unsought | later.coverage.unsought,
        ),
        earlier.warnings + later.warnings,
        earlier.parsed_with or later.parsed_with,
        earlier.pairings or later.pairings,
        earlier.unparsed + later.unparsed,
    )
