"""The places at which a framework adds what it knows to the reading of a package."""

from collections.abc import Mapping

from catalog.model.ops.definition import Definition
from ingest.readers.python.describing.conventions import Conventions
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.values import Class, Function, KnownCall
from ingest.readers.python.parsing.statements import NoteTaker
from ingest.readers.reader import Reading


class Profile(Conventions):
    """As it is, it suits any package. An instance serves one reading."""

    def note_taker(self) -> NoteTaker | None:
        return None

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        """Functions whose result or effect is known, by their whole path or their last name."""
        return {}

    def complete(self, program: Program) -> None:
        """Once the imports have been followed: adds what is known of the compiled code."""

    def amended(
        self,
        definition: Definition,
        op: Function | Class,
        owner: Class | None,
        describer: Describer,
    ) -> Definition:
        """`owner` is a method's class."""
        return definition

    def finished(self, reading: Reading, describer: Describer) -> Reading:
        return reading
