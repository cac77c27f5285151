"""What a term may stand for."""

from typing import NamedTuple, TypeAlias

from catalog.check.code.terms import OwnClass, OwnFunction, OwnInstance, OwnModule, Place


class Target(NamedTuple):
    """Something in a package that is not being checked, or an instance of one of its classes."""

    names: tuple[str, ...]
    owner: int = 0
    """For an instance or its member: how many of the names lead to the class."""
    exact: bool = False
    """The instance is of that very class, and not of a subclass."""
    several: bool = False
    """A sequence of such instances."""
    held: int = 0
    """How many of the names an earlier use answers for."""
    guessed: int = 0
    """How many of the names may be another module's, since they came by `import *`."""
    replaceable: int = 0
    """How many names it takes to reach one that `import *` may have replaced."""
    configured: bool = False
    """The instance came back from a method such as `shard`."""
    through_super: bool = False
    annotated: bool = False
    """Only an annotation in the user's code gives the instance's class, and it may be wrong."""

    @property
    def path(self) -> str:
        return ".".join(self.names)

    @property
    def is_instance(self) -> bool:
        return self.owner == len(self.names) and not self.several

    def then(self, name: str) -> "Target":
        return self._replace(names=(*self.names, name))

    def instance(self, *, exact: bool = False) -> "Target":
        length = len(self.names)
        return self._replace(owner=length, held=length, exact=exact, guessed=0)


Thing: TypeAlias = Target | OwnModule | OwnClass | OwnInstance | OwnFunction | None
"""None is what cannot be told."""


class Option(NamedTuple):
    thing: Thing
    made_at: tuple[Place, ...] = ()
    """It is this thing only if all of these have run."""


Meaning: TypeAlias = tuple[Option, ...]
"""Empty for Python's `None`: a placeholder, which leaves what else a name may hold."""

UNKNOWN: Meaning = (Option(None),)


def only(meaning: Meaning) -> Thing:
    things = {each.thing for each in meaning}
    return things.pop() if len(things) == 1 else None
