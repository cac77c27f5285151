"""The methods that Python makes a subclass override."""

from collections.abc import Sequence

from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class, Function, Opaque, Value, final

_MARKS = frozenset(
    f"abstract{each}" for each in ("method", "property", "classmethod", "staticmethod")
)
_ABSTRACT_BASES = (
    "abc.",
    "collections.abc.",
    "numbers.",
    "typing.Protocol",
    "typing_extensions.Protocol",
)


def is_abstract(method: Value, order: Sequence[Ancestor]) -> bool:
    """`order` is that of its class. Without `ABCMeta`, `@abstractmethod` has no effect."""
    return (
        isinstance(method, Function)
        and any(each.name in _MARKS for each in method.summary.decorators)
        and any(map(_has_abc_meta, order))
    )


def _has_abc_meta(cls: Ancestor) -> bool:
    if not isinstance(cls, Class):
        return cls.startswith(_ABSTRACT_BASES)
    metaclasses = [each for each in cls.transforms if isinstance(each, Class)]
    bases = [final(base) for each in (cls, *metaclasses) for base in each.bases]
    return cls.summary.is_abc or any(
        isinstance(each, Opaque) and each.name.startswith(_ABSTRACT_BASES) for each in bases
    )
