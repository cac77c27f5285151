"""What an expression may stand for, noted while reading and resolved once all files are read."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from catalog.check.code.files import Location
from catalog.model.ops.binding import Call

CALLED = "()"
"""The step from a class to its instance."""
SUPER = "super()"
"""The step from a base class to `super()` in its subclass."""

_MOST_STEPS = 24


@dataclass(eq=False)
class Variable:
    """All that a name may hold. `None` stands for what cannot be told."""

    values: list["Reference | None"] = field(default_factory=list)


@dataclass(eq=False)
class OwnClass:
    bases: list["Reference | None"]
    attributes: dict[str, Variable] = field(default_factory=dict)
    """Those of its body, and those that its methods set on `self`."""


class OwnInstance(NamedTuple):
    of: OwnClass


class Package(NamedTuple):
    name: str


class Starred(NamedTuple):
    """A name that `import *` may have supplied, or replaced."""

    name: str
    modules: tuple["Reference", ...]
    earlier: "Reference | None" = None


Signal: TypeAlias = "str | Reference"
"""What a condition looks at: the name of a possible flag, or an object that it probes."""


class Circumstances(NamedTuple):
    """Under which a piece of code runs."""

    signals: frozenset[Signal] = frozenset()
    forgiving: bool = False
    """Any failure is caught."""
    within: tuple[str, ...] = ()
    """The names of the module, classes and functions that hold it."""

    def given(self, signals: frozenset[Signal]) -> "Circumstances":
        return self._replace(signals=self.signals | signals) if signals else self


class Reference(NamedTuple):
    origin: Package | Variable | OwnClass | OwnInstance | Starred
    steps: tuple[str, ...] = ()
    """Names of attributes, CALLED and SUPER."""
    held: int = -1
    """How many steps an earlier use took, which answers for them; -1 if not even the origin."""
    made_under: frozenset[Circumstances] = frozenset()

    def then(self, step: str) -> "Reference | None":
        too_long = len(self.steps) >= _MOST_STEPS
        return None if too_long else self._replace(steps=(*self.steps, step))

    def settled(self) -> "Reference":
        return self._replace(held=len(self.steps))


NOTHING = Reference(Variable())
"""Python's `None`: a placeholder, which leaves what else the name may hold."""


def imported(dotted: str) -> Reference:
    package, *steps = dotted.split(".")
    return Reference(Package(package), tuple(steps))


def either(*values: Reference | None) -> Reference | None:
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else Reference(Variable(distinct))


class Arguments(NamedTuple):
    call: Call
    """Those that are written out."""
    more_positional: bool = False
    more_keywords: bool = False

    @property
    def whole(self) -> bool:
        return not (self.more_positional or self.more_keywords)


class Mention(NamedTuple):
    """One import, attribute or call."""

    location: Location
    reference: Reference
    arguments: Arguments | None
    circumstances: Circumstances
    silenced: bool
    is_import: bool = False
    dynamic: bool = False
    """It goes on to an attribute whose name is computed."""
