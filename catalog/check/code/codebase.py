"""What reading the files has found, and where reading is."""

import ast
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.check.code.files import Location, Passage, Unreadable
from catalog.check.code.scopes import Scope
from catalog.check.code.terms import (
    Body,
    Called,
    Mention,
    NodeSpan,
    OwnClass,
    OwnModule,
    Place,
    Term,
    Variable,
)


class Import(NamedTuple):
    dotted: str
    place: Place


class Assigned(NamedTuple):
    """An attribute that the code sets on something other than `self`."""

    owner: Term
    name: str
    place: Place


class Located(NamedTuple):
    location: Location
    term: Term
    place: Place


@dataclass
class Codebase:
    files: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    methods: list[Mention] = field(default_factory=list)
    """Each `def` in a class, placed within the class."""
    bodies: list[Body] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    assigned: list[Assigned] = field(default_factory=list)
    tests: list[Located] = field(default_factory=list)
    """Comparisons, and calls with literal arguments: what may be a test of the version."""
    raises: list[Located] = field(default_factory=list)
    """Each with what it raises."""
    readers: dict[Variable, list[Place]] = field(default_factory=lambda: defaultdict(list))
    """Where each name is read."""
    member_readers: dict[str, list[tuple[Term, Place | Variable]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """By an attribute's name: its owner, and where it is read or the name it is imported as."""
    calls: dict[str, list[Called]] = field(default_factory=lambda: defaultdict(list))
    """Those with arguments, by the last name of what is called."""
    attributes: dict[str, list[Term]] = field(default_factory=lambda: defaultdict(list))
    """By name, what the code keeps in an attribute of any object or class."""
    unpackings: list[tuple[Called, list[Term]]] = field(default_factory=list)
    """Calls with `**`, and what follows each. A plain name is its Variable."""
    fresh_values: dict[Variable, str] = field(default_factory=dict)
    """Names that are assigned a display or a call's result, and share it with no other."""
    postponed: deque[Callable[[], object]] = field(default_factory=deque)
    """Bodies of functions, which are read when the scopes around them are whole."""

    @property
    def modules(self) -> list[OwnModule]:
        return [each for each in self.bodies if isinstance(each, OwnModule)]

    @property
    def packages(self) -> set[str]:
        """The top-level packages that it imports."""
        return {each.dotted.partition(".")[0] for each in self.imports} - {""}


class Position(NamedTuple):
    codebase: Codebase
    passage: Passage
    scope: Scope
    place: Place
    package: Sequence[str]
    root: str
    lazy_annotations: bool = False
    own_class: OwnClass | None = None
    quiet: bool = False
    """In an annotation that Python does not evaluate, and that so mentions nothing."""

    def moved(self, place: Place) -> "Position":
        return self if place is self.place else self._replace(place=place)

    def mention(
        self, node: ast.expr | ast.alias, term: Term, written: int, call: Called | None = None
    ) -> Mention:
        span = NodeSpan(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
        mention = Mention(self.passage.locate(node), span, term, self.place, written, call)
        mention.silenced = self.passage.silences(node)
        if not self.quiet:
            self.codebase.mentions.append(mention)
        return mention

    def method(self, node: ast.stmt, function: Body) -> None:
        assert self.own_class
        span = NodeSpan(node.lineno, node.col_offset, node.lineno, node.col_offset)
        place = Place(function.defined_at, None, self.own_class)
        header = ast.Pass(lineno=node.lineno, col_offset=node.col_offset, end_lineno=node.lineno)
        mention = Mention(self.passage.locate(node), span, function, place, 0)
        mention.silenced = self.passage.silences(header)
        self.codebase.methods.append(mention)

    def located(self, node: ast.expr | ast.stmt, term: Term) -> list[Located]:
        """Nothing for a line that is silenced."""
        silent = self.quiet or self.passage.silences(node)
        return [] if silent else [Located(self.passage.locate(node), term, self.place)]
