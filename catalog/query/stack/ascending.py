"""From an op up to all that may call it."""

from collections.abc import Iterator

from catalog.model.ops.definition import OPERATOR_KINDS
from catalog.model.ops.paths import is_schema_path, without_overload
from catalog.query.calls import callers
from catalog.query.ops import Op
from catalog.query.stack.layers import BACKEND, python_name
from catalog.query.stack.locating import Chosen, LayerLocator
from catalog.query.stack.steps import MOST_STEPS, DeadEnd, Found, Step, Why

_HIGHEST = 8

_Key = tuple[str, str]


class Ascent:
    def __init__(self, locator: LayerLocator) -> None:
        self._locator = locator
        self._callers: dict[_Key, list[Found]] = {}
        self._shown: set[_Key] = set()

    def callers(self, top: Step) -> tuple[Step, ...]:
        if not top.found:
            return ()
        self._load([top.found[-1]], {each.op.project.name: each.release for each in top.found})
        # What was asked about is not its own caller.
        return tuple(s for s in self._step(top.found[-1]).beyond if s.path != top.path)

    def callers_of_name(self, name: str) -> tuple[Step, ...]:
        """Of a name that links lead to and no source defines."""
        candidates = callers(self._locator.view, [name])[name]
        self._locator.expect(candidates)
        calling = list(self._calling(name, candidates, {}))
        self._load(calling, {})
        return self._steps(calling)

    def _load(self, layer: list[Found], used: Chosen) -> None:
        """A layer at a time, so that the statements do not grow with the number of callers."""
        for _ in range(_HIGHEST):
            if not layer or len(self._callers) > MOST_STEPS:
                return
            names = {name for each in layer for name in _names(each)}
            candidates = callers(self._locator.view, names)
            meanings = self._locator.resolve(names)
            self._locator.expect([op for ops in candidates.values() for op in ops])
            for callee in layer:
                found = (
                    caller
                    for name in _names(callee)
                    for caller in self._calling(name, candidates[name], used)
                    if self._means(caller, meanings[name], callee)
                )
                self._callers[_key(callee)] = list({_key(each): each for each in found}.values())
            above = {_key(each): each for one in layer for each in self._callers[_key(one)]}
            layer = [each for key, each in above.items() if key not in self._callers]

    def _calling(self, name: str, candidates: list[Op], used: Chosen) -> Iterator[Found]:
        """Those that call it in the release that is used, and not only in another."""
        for op in candidates:
            found = self._locator.locate(op, used)
            if isinstance(found, Found) and name in (found.definition.calls or ()):
                yield found

    def _means(self, caller: Found, ops: list[Op], callee: Found) -> bool:
        """A project with a kernel of its own does not call another's of the same name."""
        if is_schema_path(callee.op.path):
            return callee.op in ops
        meant = self._locator.nearest(ops, caller.op.project)
        return any(op.project is callee.op.project for op in meant)

    def _step(self, found: Found) -> Step:
        step, key = Step(found.op.path, (found,)), _key(found)
        if key not in self._callers:
            return step._replace(gap=DeadEnd(Why.TOO_MANY))
        if key in self._shown:
            return step._replace(repeated=bool(self._callers[key] or any(self._written_as(found))))
        self._shown.add(key)
        return step._replace(beyond=(*self._written_as(found), *self._steps(self._callers[key])))

    def _written_as(self, schema: Found) -> Iterator[Step]:
        """Yield the Python function that stands for a schema, which no link names."""
        name = python_name(schema.op.path)
        for op in self._locator.resolve([name])[name] if name else ():
            found = self._locator.locate(op, {})
            if isinstance(found, Found) and op.project.name == BACKEND:
                calling = self._callers[_key(schema)]
                if all(each.op != op for each in calling):
                    yield Step(op.path, (found,))

    def _steps(self, callers: list[Found]) -> tuple[Step, ...]:
        return tuple(self._step(each) for each in callers if not self._is_dead_end(each))

    def _is_dead_end(self, found: Found) -> bool:
        """An internal helper is worth showing only on the way to its own callers."""
        public = self._locator.view.state(found.release, found.op.path).public
        internal = not public and found.definition.kind not in OPERATOR_KINDS
        return internal and self._callers.get(_key(found)) == []


def _key(found: Found) -> _Key:
    return found.op.project.name, found.definition.defined_at


def _names(found: Found) -> list[str]:
    """By which a link may name it."""
    path = found.op.path
    return sorted({path, without_overload(path), found.definition.defined_at})
