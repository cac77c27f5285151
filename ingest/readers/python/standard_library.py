"""Names of the standard library, so that a record does not depend on the Python that made it.

The data file holds the union over Python 3.11 to 3.14.
"""

import json
from importlib.resources import files

NAMED_TUPLES = frozenset({"typing.NamedTuple", "typing_extensions.NamedTuple"})

_DATA = json.loads(files(__package__).joinpath("standard_library.json").read_bytes())
_OF_NAMED_TUPLES = frozenset({"_asdict", "_field_defaults", "_fields", "_make", "_replace"})

BUILTINS: frozenset[str] = frozenset(_DATA["builtins"].split())
TYPING: tuple[str, ...] = tuple(_DATA["typing"].split())
"""What `from typing import *` binds."""

MEMBERS: dict[str, frozenset[str]] = {
    cls: frozenset(names.split())
    for classes, names in _DATA["members"].items()
    for cls in classes.split()
}
"""Of each built-in class and each base of enums, beyond those of `object`."""
MEMBERS |= dict.fromkeys(
    ("builtins.tuple", *NAMED_TUPLES), MEMBERS["builtins.tuple"] | _OF_NAMED_TUPLES
)

_MODULES = frozenset(
    name
    for names in (
        "abc argparse ast asyncio atexit builtins collections contextlib copy ctypes dataclasses",
        "enum functools inspect io itertools logging numbers operator reprlib threading types",
        "typing typing_extensions warnings weakref",
    )
    for name in names.split()
)


def has(name: str) -> bool:
    """Whether a dotted name is in a module whose decorators and bases add no parameters."""
    return name.partition(".")[0] in _MODULES


def is_enum(name: str) -> bool:
    return name.startswith("enum.") and name in MEMBERS


def is_builtin_class(name: str) -> bool:
    return name in MEMBERS and not is_enum(name)
