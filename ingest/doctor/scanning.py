"""A first look at one file, which depends on nothing else: what it imports, uses and patches."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import msgspec

from catalog.check.code.codebase import Codebase
from catalog.check.code.files import SourceFile
from catalog.check.code.reading import read_codebase
from catalog.check.code.terms import (
    Attribute,
    Branch,
    Catching,
    Constant,
    Either,
    Imported,
    Mention,
    OwnModule,
    Place,
    Term,
    Unbound,
)
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.results import Results
from catalog.check.meaning.uses import find_uses
from catalog.compat.reference import Reference
from catalog.frameworks import Names
from ingest.doctor.packages import InstalledView

ANY_NAME = "*"


class Source(NamedTuple):
    path: str
    """As in a wheel."""
    place: str
    shared: bool
    """Its top-level package is a namespace that other distributions install into."""
    lazy_annotations: bool

    @property
    def package(self) -> str:
        return self.path.removesuffix(".py").partition("/")[0]


class Link(NamedTuple):
    """An import, or an attribute that a lazy package may import a module for."""

    names: Names
    modules: int
    """How many of the names must be modules; none for an attribute."""
    line: int
    at_top: bool
    """It is in no function."""
    plain: bool
    """No test stands before it, and no handler around it."""


class Scan(msgspec.Struct, frozen=True, gc=False):
    uses: tuple[Reference, ...] = ()
    """Of other packages."""
    links: tuple[Link, ...] = ()
    patches: tuple[Names, ...] = ()
    """What it sets in other packages. The last name may be ANY_NAME."""
    bound: frozenset[str] = frozenset()
    """The names that it may bind when it runs."""
    is_lazy: bool = False
    """It has a `__getattr__`, or puts another object in its place."""
    alters_path: bool = False
    unreadable: str | None = None


class _Condition(IntEnum):
    NONE = 0
    SOME = 1
    TYPE_CHECKING = 2


def read_sources(sources: Sequence[Source]) -> tuple[Codebase, Resolver]:
    """Read files of one top-level package, in which every other package is a framework."""
    files = (
        SourceFile(each.path, "", each.path.removesuffix(".py").split("/"), Path(each.place))
        for each in sources
    )
    codebase = read_codebase(files, lazy_annotations=sources[0].lazy_annotations)
    own = {each.package for each in sources if not each.shared}
    others = codebase.packages - own - sys.stdlib_module_names
    return codebase, Resolver(codebase, Results(InstalledView(), dict.fromkeys(others, ())))


def scan_all(sources: Iterable[Source]) -> list[bytes]:
    return [msgspec.msgpack.encode(_scan(each)) for each in sources]


def written_path(term: Term) -> Names:
    """Return the dotted name that begins with an import, or nothing."""
    names: list[str] = []
    while isinstance(term, Attribute):
        names.append(term.name)
        term = term.owner
    return (term.name, *reversed(names)) if isinstance(term, Imported) else ()


def _scan(source: Source) -> Scan:
    codebase, resolver = read_sources([source])
    for location, cause, *_ in codebase.unreadable:
        return Scan(unreadable=f"line {location.line}: {cause}")
    (module,) = codebase.modules
    conditions = _Conditions()
    uses = (
        reading.ref
        for use in (find_uses(codebase, resolver) if resolver.results.packages else ())
        if not use.skip and conditions[use.mention.place] is not _Condition.TYPE_CHECKING
        for reading in use.readings
        if reading.ref and reading.ref.names[1:]
    )
    bound = frozenset(
        name
        for name, variable in module.variables.items()
        if any(conditions[each.place] is not _Condition.TYPE_CHECKING for each in variable.bindings)
    )
    paths = {written_path(each.term)[:2] for each in codebase.mentions}
    return Scan(
        tuple(dict.fromkeys(uses)),
        tuple(_links(codebase.mentions, conditions)),
        tuple(dict.fromkeys(_patches(codebase, resolver))),
        bound,
        "__getattr__" in bound or ("sys", "modules") in paths,
        bool(paths & {("sys", "path"), ("sys", "meta_path"), ("site", "addsitedir")}),
    )


class _Conditions:
    def __init__(self) -> None:
        self._known: dict[Place, tuple[_Condition, int]] = {}

    def __getitem__(self, place: Place) -> _Condition:
        condition, handlers = place.folded(self._known, (_Condition.NONE, 0), self._after)
        return max(condition, _Condition.SOME) if handlers else condition

    @staticmethod
    def _after(before: tuple[_Condition, int], place: Place) -> tuple[_Condition, int]:
        condition, handlers = before
        match place.step:
            case Branch(Attribute(_, "TYPE_CHECKING"), holds):
                return _Condition.TYPE_CHECKING if holds else condition, handlers
            case Catching(exceptions):
                return condition, handlers + (1 if exceptions else -1)
            case None | Either(_, True):
                return before
        return max(condition, _Condition.SOME), handlers


def _links(mentions: Iterable[Mention], conditions: _Conditions) -> Iterator[Link]:
    seen = set()
    for mention in mentions:
        at_top = isinstance(mention.place.body, OwnModule)
        names = written_path(mention.term) if mention.modules or at_top else ()
        if not names or names[0] in sys.stdlib_module_names:
            continue
        condition = conditions[mention.place]
        if condition is not _Condition.TYPE_CHECKING and (names, mention.modules) not in seen:
            plain = condition is _Condition.NONE
            if plain and at_top:
                seen |= {(names, mention.modules), (names, 0)}
            yield Link(names, mention.modules, mention.location.line, at_top, plain)


def _patches(codebase: Codebase, resolver: Resolver) -> Iterator[Names]:
    assigned = [(each.owner, each.name) for each in codebase.assigned]
    for mention in codebase.mentions:
        match mention.term, mention.call and mention.call.positional:
            case Unbound("setattr"), [owner, name, _] if not isinstance(name, Constant):
                assigned.append((owner, ANY_NAME))
            case (Attribute(owner, "__dict__") | Attribute(Attribute(owner, "__dict__")), _):
                assigned.append((owner, ANY_NAME))
    for owner, attribute in assigned:
        for symbol, _ in resolver.meaning(owner):
            if isinstance(symbol, Reference) and not symbol.owner:
                yield (*symbol.names, attribute)
