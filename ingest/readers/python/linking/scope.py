"""Where statements run: a module, a class body or a call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ingest.readers.python import standard_library
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Module,
    Namespace,
    Opaque,
    Pending,
    Value,
    Variable,
    is_placeholder,
    settled,
)

UNBOUND = Opaque()

_BUILTINS = {name: Opaque(f"builtins.{name}") for name in standard_library.BUILTINS}
_DEFINITIONS = (Function, Class, Instance, Module)


class Scope:
    __slots__ = ("_before", "in_stub", "module", "names", "namespace", "outer", "undecided")

    def __init__(
        self,
        module: Module,
        namespace: Namespace,
        outer: "Scope | None" = None,
        *,
        in_stub: bool = False,
    ) -> None:
        self.module = module
        self.namespace = namespace
        self.names = namespace.names
        self.outer = outer
        self.in_stub = in_stub
        self.undecided = False
        """Within a branch that may not be taken."""
        self._before: dict[str, Value] | None = None

    @property
    def conditional(self) -> bool:
        """Within a branch, a `try` or a loop."""
        return self._before is not None

    def inner(self, namespace: Namespace) -> "Scope":
        return Scope(self.module, namespace, self, in_stub=self.in_stub)

    def holder_of(self, name: str) -> Namespace:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.outer
        return scope.namespace if scope else self.module

    def look_up(self, name: str) -> Value:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.outer
        value = (scope.names if scope else self.module.names).get(name, UNBOUND)
        if value is UNBOUND:
            value = self.module.stub_imports.get(name) or _BUILTINS.get(name, UNBOUND)
            value = self.module.hidden.get(name, value)
        if value is UNBOUND:
            return self.module.name if name == "__name__" else Pending(self.module, name)
        if name in self.module.possible and isinstance(value, str | int | None):
            return UNKNOWN  # a function may have changed it
        return settled(value) if type(value) is Pending else value

    def bind(
        self, name: str, value: Value, *, imported: bool = False, variable: Variable | None = None
    ) -> None:
        if self._before is not None and name not in self._before:
            self._before[name] = self.names.get(name, UNBOUND)
        self.names[name] = value
        if variable:
            self.namespace.variables[name] = variable
        else:
            self.namespace.variables.pop(name, None)
        if self.namespace is self.module:
            if imported:
                self.module.imported.add(name)
            else:
                self.module.imported.discard(name)

    def unbind(self, name: str) -> None:
        self.bind(name, UNKNOWN)
        del self.names[name]
        if self.namespace is self.module:
            self.module.deleted.add(name)

    @contextmanager
    def watched(self) -> Iterator[dict[str, Value]]:
        """Collects the earlier value of each name that is bound meanwhile."""
        enclosing = self._before
        before = self._before = {}
        yield before
        self._before = enclosing
        if enclosing is not None:
            for name, value in before.items():
                enclosing.setdefault(name, value)

    @contextmanager
    def perhaps(
        self, *, unlikely: bool = False, likely: bool = False
    ) -> Iterator[dict[str, Value]]:
        """For a block that may not run. Afterwards each name has the better of its two values."""
        undecided, self.undecided = self.undecided, self.undecided or not likely
        with self.watched() as before:
            yield before
        self.undecided = undecided
        for name, old in before.items():
            new = self.names.get(name, UNBOUND)
            if not (likely or unlikely) and isinstance(old, Class) and isinstance(new, Class):
                _doubt_signatures(old, new)
            kept = _either(new, old) if unlikely else _either(old, new)
            if kept is not UNBOUND:
                self.names[name] = kept


def _doubt_signatures(other: Class, kept: Class) -> None:
    """Of two classes from the branches of an `if`, either may be the one that users get."""
    for name, method in kept.names.items():
        rival = other.names.get(name)
        if (
            isinstance(method, Function)
            and isinstance(rival, Function)
            and _texts(method) != _texts(rival)
        ):
            kept.names[name] = replace(method, signatures=None)


def _texts(function: Function) -> list[str]:
    return [each.text for each in function.signatures or ()]


def _either(worse: Value, better: Value) -> Value:
    if worse is better:
        return better
    if isinstance(worse, Class) and is_placeholder(better):
        return worse
    if isinstance(worse, Class) and isinstance(better, Class):
        better.possible |= worse.names.keys() | worse.possible
    for value in (better, worse):
        if isinstance(value, (*_DEFINITIONS, Pending)):
            return value
    if isinstance(worse, list) and isinstance(better, list):
        known = {each for each in better if isinstance(each, str)}
        others = [each for each in worse if not (isinstance(each, str) and each in known)]
        return better + others
    for value in (better, worse):
        if isinstance(value, list | dict | Opaque) and value is not UNBOUND:
            return value
    return UNKNOWN
