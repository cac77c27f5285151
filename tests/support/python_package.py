"""Reading a package that a test spells out as `{path: source}`."""

from textwrap import dedent

from catalog.model.ops.paths import is_schema_path, module_key
from catalog.model.releases.presence import look_up
from ingest.readers.package import WHOLE
from ingest.readers.tree import Tree


class Package:
    def __init__(self, files, project="pkg"):
        self.files = {
            path: text if isinstance(text, bytes) else dedent(text).encode()
            for path, text in files.items()
        }
        tree = Tree.of(project, self.files)
        with tree.workspace:
            self.reading = WHOLE.read(tree)
        self.entries, self.coverage, self.warnings = self.reading[:3]

    def __contains__(self, path):
        return path in self.entries

    def __getitem__(self, path):
        return self.entries[path].definition

    def entry(self, path):
        return self.entries.get(path)

    @property
    def python_rules(self):
        """The coverage, less that of operators."""
        return {key: seen for key, seen in self.coverage.rules.items() if not is_schema_path(key)}

    def presence(self, path):
        return look_up(self, path).presence

    def module(self, name):
        return self[module_key(name)]

    def ops_in(self, parent):
        split = (path.rpartition(".") for path in self.entries)
        return {name for owner, _, name in split if owner == parent and name != "*"}

    def texts(self, path, role="CALL"):
        """The signatures as they are written, or None where they are not known."""
        definition = self[path]
        if definition.signatures is None or role in definition.unknown_roles:
            return None
        return [each.text for each in definition.signatures if each.role == role]


def module(source, project="pkg"):
    """A package whose `__init__.py` is all there is."""
    return Package({"pkg/__init__.py": source}, project)
