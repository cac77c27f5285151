"""From an op down to the kernels that it may run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from catalog.model.log.inventory import Project
from catalog.model.ops.definition import Claim, OpKind
from catalog.model.ops.paths import is_schema_path
from catalog.query.ops import Op
from catalog.query.stack.layers import (
    BACKEND,
    FRAMEWORK,
    PLUGIN,
    expected_project,
    is_for_plugin,
    same_schema,
)
from catalog.query.stack.locating import Chosen, LayerLocator
from catalog.query.stack.routes import route
from catalog.query.stack.steps import MOST_STEPS, DeadEnd, Found, Route, Step, Why

_DEEPEST = 24


class Descent:
    def __init__(self, locator: LayerLocator, *, to_kernels: bool = True) -> None:
        self._locator = locator
        self._to_kernels = to_kernels
        self._followed: set[tuple[object, ...]] = set()
        self._steps = 0

    def start(self, op: Op) -> Step:
        if is_schema_path(op.path):
            return self._schema(op.path, self._locator.resolve([op.path])[op.path], {}, 0)
        return self._single(op, {}, 0)

    def _single(self, op: Op, above: Chosen, depth: int) -> Step:
        place = self._locator.locate(op, above, anywhere=depth == 0)
        if isinstance(place, DeadEnd):
            return Step(op.path, gap=place)
        return self._follow(Step(op.path, (place,)), above, depth)

    def _schema(self, path: str, ops: Sequence[Op], above: Chosen, depth: int) -> Step:
        """The framework or the backend defines it, and the plugin says what it calls."""
        places = {
            op.project.name: self._locator.locate(op, above, anywhere=depth == 0) for op in ops
        }
        there = [each for each in places.values() if isinstance(each, Found)]
        # That the backend implements it adds nothing, unless its release was asked for.
        wanted = {PLUGIN, *above, *self._locator.chosen}
        found = [
            each
            for each in there
            if each.op.project.name in wanted or each.definition.claim is Claim.DEFINED
        ] or there
        step = Step(path, tuple(sorted(found, key=lambda each: each.op.project.name == PLUGIN)))
        if is_for_plugin(path):
            way, shown_by = route(self._locator, path, above)
            step = step._replace(route=way)
            if way in (Route.COMPOSED, Route.CPU_FALLBACK):
                defining = tuple(each for each in step.found if each.op.project.name == FRAMEWORK)
                return step._replace(found=defining, gap=DeadEnd(Why.ABSENT, BACKEND, shown_by))
        gaps = {name: each for name, each in places.items() if isinstance(each, DeadEnd)}
        asked = [gaps[name] for name in self._locator.chosen if name in gaps]
        if absent := next((gap for gap in asked if gap.why is Why.ABSENT), None):
            return step._replace(gap=absent)
        if is_for_plugin(path) and not isinstance(places.get(PLUGIN), Found):
            if not any(each.definition.calls for each in found):
                return step._replace(gap=gaps.get(PLUGIN) or self._locator.lack(PLUGIN, path, {}))
        elif not found:
            return step._replace(gap=next(iter(gaps.values())))
        return self._follow(step, above, depth)

    def _follow(self, step: Step, above: Chosen, depth: int) -> Step:
        last = step.found[-1]
        key = tuple((each.definition.defined_at, each.release) for each in step.found)
        if last.definition.kind is OpKind.C_API and not self._to_kernels:
            return step
        calls = self._calls(step)
        is_repeated = self._to_kernels and depth and key in self._followed
        if is_repeated and (calls or last.definition.kind is OpKind.KERNEL):
            return step._replace(repeated=True)
        self._followed.add(key)
        self._steps += 1
        if not calls:
            return step._replace(gap=_why_unlinked(last))
        if depth and (self._steps > MOST_STEPS or depth >= _DEEPEST):
            return step._replace(gap=DeadEnd(Why.TOO_MANY))
        used = {**above, **{each.op.project.name: each.release for each in step.found}}
        return step._replace(beyond=tuple(self._callees(calls, last.op.project, used, depth + 1)))

    def _calls(self, step: Step) -> list[str]:
        # The plugin's code takes the place of the framework's.
        implementing = [each for each in step.found if each.op.project.name == PLUGIN] or step.found
        calls = {name for each in implementing for name in each.definition.calls or ()}
        definition = step.found[0].definition
        if not calls and definition.kind is OpKind.INSTANCE and definition.instance_of:
            return [definition.instance_of]
        if not calls and (schema := same_schema(step.path)):
            return [schema] if self._locator.resolve([schema])[schema] else []
        return sorted(calls)

    def _callees(
        self, calls: Sequence[str], caller: Project, above: Chosen, depth: int
    ) -> Iterator[Step]:
        resolved = self._locator.resolve(calls)
        for name in calls:
            by_path = defaultdict(list)
            for op in resolved[name]:
                by_path[op.path].append(op)
            if not by_path:
                yield Step(name, gap=self._locator.lack(expected_project(name), name, above))
            for path, ops in sorted(by_path.items()):
                if is_schema_path(path):
                    yield self._schema(path, ops, above, depth)
                else:
                    nearest = self._locator.nearest(ops, caller)
                    yield from (self._single(op, above, depth) for op in nearest)


def _why_unlinked(found: Found) -> DeadEnd | None:
    """None for a kernel, which is the end of the way."""
    kind, release = found.definition.kind, found.release
    if kind is OpKind.KERNEL:
        return None
    if release.outdated:
        why = Why.OLD_READER
    elif kind is OpKind.PRIMITIVE and release.platforms and "linux" not in release.platforms:
        why = Why.OTHER_PLATFORM
    else:
        why = Why.NO_EVIDENCE
    return DeadEnd(why, release.project, release)
