"""A use of a framework's name: what it refers to, and the arguments if it is a call."""

from collections.abc import Mapping
from typing import NamedTuple

from catalog.frameworks import Framework, Names, framework_of
from catalog.model.ops.binding import Call
from catalog.model.ops.paths import schema_path
from catalog.model.ops.signature import Signature


class Arguments(NamedTuple):
    """Those that a call writes out, each as the name of its type where that is known."""

    positional: tuple[str | None, ...] = ()
    keywords: tuple[tuple[str, str | None], ...] = ()
    more_positional: bool = False
    more_keywords: bool = False

    @property
    def whole(self) -> bool:
        return not (self.more_positional or self.more_keywords)

    @property
    def call(self) -> Call:
        return Call(len(self.positional), tuple(name for name, _ in self.keywords))

    @property
    def types(self) -> list[str | None]:
        return [*self.positional, *(given for _, given in self.keywords)]

    def untyped(self) -> "Arguments":
        keywords = tuple((name, None) for name, _ in self.keywords)
        return self._replace(positional=(None,) * len(self.positional), keywords=keywords)

    def renamed(self, names: Mapping[str, str]) -> "Arguments":
        return self._replace(keywords=tuple((names.get(k, k), given) for k, given in self.keywords))


class Override(NamedTuple):
    """A subclass's method, which its base calls in place of its own."""

    signature: Signature
    beside: frozenset[str]
    """The base's methods that call it and are overridden too."""


class Reference(NamedTuple):
    """A dotted name in a package that is not the user's, or an instance of one of its classes."""

    names: Names
    arguments: Arguments | None = None
    modules: int = 0
    """For an import, how many of the names must be modules."""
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
    subclassed: bool = False
    """What is called is the user's subclass, which keeps this class's constructor."""
    override: Override | None = None
    """The use is a definition of this method in a subclass."""
    heir: str = ""
    """The dataclass that is really called. The arguments are those that it leaves to this base."""

    @property
    def path(self) -> str:
        return ".".join(self.names)

    @property
    def framework(self) -> Framework:
        return framework_of(self.names[0])

    @property
    def is_instance(self) -> bool:
        return self.owner == len(self.names) and not self.several

    @property
    def may_be_overridden(self) -> bool:
        return bool(self.owner) and not (self.exact or self.through_super)

    @property
    def dispatched(self) -> bool:
        return ".".join(self.names[:2]) == self.framework.dispatcher

    @property
    def packet(self) -> str | None:
        """Return `aten::add` for `torch.ops.aten.add`, with or without an overload."""
        return schema_path(*self.names[2:4]) if self.names[3:] and self.dispatched else None

    def then(self, name: str) -> "Reference":
        return self._replace(names=(*self.names, name))

    def instance(self, *, exact: bool = False) -> "Reference":
        length = len(self.names)
        return self._replace(owner=length, held=length, exact=exact, guessed=0)
