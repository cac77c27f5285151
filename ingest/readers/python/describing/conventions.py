"""How a package marks its internal modules, its calls and its deprecations."""

import re
from collections.abc import Sequence

from ingest.readers.python.describing.roles import Role
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import DeprecationMark
from ingest.readers.python.summary import Prose

GENERATED = r".*_pb2(_grpc)?|.*\.(_?vendor(ed)?|third_party)"


class Conventions:
    """Those of any package. A framework's profile overrides them."""

    internal = GENERATED
    """Matches modules that are not for users, nor is anything below them."""
    documented_signatures = False
    """A docstring gives the overloads of a function that takes anything."""
    call_methods: tuple[str, ...] = ()
    """Those to which a base class's `__call__` hands a call."""
    transparent_decorators = frozenset(
        {"six.python_2_unicode_compatible"}
        | {f"zope.interface.{name}" for name in ("implementer", "implementer_only", "provider")}
    )
    """The paths of those in other projects that are known to leave a signature alone."""

    def is_internal(self, module: str) -> bool:
        return re.match(rf"(?:{self.internal})(?:\.|$)", module) is not None

    def primitive_call(self, order: Sequence[Ancestor]) -> Role | None:
        """The CALL of a class that is one of the framework's primitives."""
        return None

    def wording(self, mark: DeprecationMark, path: str) -> str | None:
        """The message of a deprecating decorator on the op at this path."""
        given = (*mark.arguments, *mark.keywords.values())
        texts = [each.text if isinstance(each, Prose) else each for each in given]
        sentences = [each for each in texts if isinstance(each, str) and " " in each.strip()]
        return max(sentences, key=len, default=None)
