"""What a wrapper was seen to do with its caller's arguments."""

import ast
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Doubt, Signature
from ingest.readers.python.parsing.behaviour import message_text
from ingest.readers.python.prose.deprecations import message_of
from ingest.readers.python.wrapping.symbols import (
    Argument,
    Frame,
    Mark,
    Passed,
    Symbol,
    options,
)

_GOING = re.compile(r"deprecat|legacy|renam|FutureWarning", re.IGNORECASE)
_SAID_TO_GO = re.compile(r"deprecat|ignored|no longer|will be removed", re.IGNORECASE)


class Taken(NamedTuple):
    """A keyword that the wrapper takes for itself."""

    default: str
    deprecation: Deprecation | None = None


class Wrapper(NamedTuple):
    """A function that callers reach first."""

    signature: Signature
    """Without what was already bound, such as the `self` of a decorator's `__call__`."""
    wraps: bool


@dataclass
class Trace:
    wrappers: list[Wrapper] = field(default_factory=list)
    forwards: list[Passed] = field(default_factory=list)
    """Its calls of the target."""
    handed_on: list[Passed] = field(default_factory=list)
    """Its calls of code that was not followed, with the caller's arguments."""
    taken: dict[str, Taken] = field(default_factory=dict)
    given: dict[str, list[Symbol]] = field(default_factory=dict)
    """The keywords that it sets, with their values."""
    binds: bool = False
    """It binds the arguments to the target's signature, which refuses what the target would."""
    doubts: set[Doubt] = field(default_factory=set)

    def take(self, key: Symbol, default: str, frame: Frame) -> Symbol:
        """`kwargs.pop(key, default)`"""
        for each in options(key):
            if isinstance(each, str):
                self.taken.setdefault(each, Taken(default, _deprecation(each, frame)))
            elif each is not Mark.OWN and each is not None:
                self.doubts.add(Doubt.KEYWORDS)
        return Argument(key if isinstance(key, str) else None)

    def give(self, key: Symbol, value: Symbol) -> None:
        """`kwargs[key] = value`"""
        for each in options(key):
            if isinstance(each, str):
                self.given.setdefault(each, []).extend(options(value))
            elif each is not None:
                self.doubts.add(Doubt.REQUIRED)


def _names(test: ast.expr, keyword: str) -> bool:
    return any(isinstance(each, ast.Constant) and each.value == keyword for each in ast.walk(test))


def _deprecation(keyword: str, frame: Frame) -> Deprecation | None:
    """What the function that takes the keyword says of it."""
    nodes = list(ast.walk(frame.node)) if frame.node else []
    texts = [message_text(each) for each in nodes if isinstance(each, ast.JoinedStr | ast.Constant)]
    named = re.compile(rf"\b{re.escape(keyword)}\b")
    said = [each for each in texts if named.search(each) and _SAID_TO_GO.search(each)]
    if said:
        return Deprecation(message_of(min(said, key=lambda each: ("\n" in each, -len(each)))))
    if keyword in texts:
        # It is no argument of the decorator, so only the branch that tests for it is about it.
        branches = (
            each for each in nodes if isinstance(each, ast.If) and _names(each.test, keyword)
        )
        nodes = [node for each in branches for node in ast.walk(each)]
    words = [getattr(each, "id", None) or getattr(each, "attr", "") for each in nodes]
    outer: Frame | None = frame
    while outer:
        words.append(getattr(outer.node, "name", ""))
        outer = outer.outer
    return Deprecation() if any(map(_GOING.search, words)) else None
