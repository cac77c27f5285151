"""The places at which a framework adds what it knows to the reading of a package."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from catalog.model.ops.definition import Definition
from ingest.readers.python.describing.roles import Role
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class, DeprecationMark, Function, KnownCall
from ingest.readers.python.parsing.statements import NoteTaker
from ingest.readers.python.summary import Prose
from ingest.readers.reader import Reading

if TYPE_CHECKING:
    from ingest.readers.python.describing.definitions import Describer

GENERATED = r".*_pb2(_grpc)?|.*\.(_?vendor(ed)?|third_party)"


class Profile:
    """As it is, it suits any package. An instance serves one reading."""

    internal = GENERATED
    """Matches modules that are not for users, nor is anything below them."""
    documented_signatures = False
    """A docstring gives the overloads of a function that takes anything."""
    call_methods: tuple[str, ...] = ()
    """Those to which a base class's `__call__` hands a call."""

    def is_internal(self, module: str) -> bool:
        return re.match(rf"(?:{self.internal})(?:\.|$)", module) is not None

    def note_taker(self) -> NoteTaker | None:
        return None

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        """Functions whose result or effect is known, by their whole path or their last name."""
        return {}

    def complete(self, program: Program) -> None:
        """Once the imports have been followed: adds what is known of the compiled code."""

    def primitive_call(self, order: Sequence[Ancestor]) -> Role | None:
        """The CALL of a class that is one of the framework's primitives."""
        return None

    def wording(self, mark: DeprecationMark, path: str) -> str | None:
        """The message of a deprecating decorator on the op at this path."""
        given = (*mark.arguments, *mark.keywords.values())
        texts = [each.text if isinstance(each, Prose) else each for each in given]
        sentences = [each for each in texts if isinstance(each, str) and " " in each.strip()]
        return max(sentences, key=len, default=None)

    def amended(
        self,
        definition: Definition,
        op: Function | Class,
        owner: Class | None,
        describer: "Describer",
    ) -> Definition:
        """`owner` is a method's class."""
        return definition

    def finished(self, reading: Reading, describer: "Describer") -> Reading:
        return reading
