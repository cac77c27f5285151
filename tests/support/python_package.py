"""Reading a package that a test spells out as `{path: source}`."""

from textwrap import dedent

from catalog.model.ops.paths import module_key
from ingest.readers.python import Summariser, read_python


class Package:
    def __init__(self, files, project="pkg"):
        self.files = {
            path: text if isinstance(text, bytes) else dedent(text).encode()
            for path, text in files.items()
        }
        with Summariser() as summariser:
            self.reading = read_python(project, self.files, summariser)
        self.entries, self.coverage, self.warnings = self.reading[:3]

    def __contains__(self, path):
        return path in self.entries

    def __getitem__(self, path):
        return self.entries[path].definition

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
