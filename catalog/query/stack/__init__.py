"""The way from a framework's op down to kernels, and from a kernel up to its callers."""

from collections.abc import Iterable, Mapping

from catalog.frameworks import FRAMEWORKS
from catalog.frameworks.cann import C_API
from catalog.model.errors import NotFound
from catalog.model.log.inventory import Release
from catalog.model.ops.paths import is_schema_path
from catalog.model.releases.versions import project_name
from catalog.query.ops import Op
from catalog.query.stack.ascending import Ascent
from catalog.query.stack.descending import Descent
from catalog.query.stack.layers import TOOLKIT, expected_project, same_schema
from catalog.query.stack.locating import LayerLocator
from catalog.query.stack.steps import Stack, Step
from catalog.query.view import View

_ON_TOP = {each.project for each in FRAMEWORKS.values() if each.tensor}
"""The projects in which models are written."""


def stacks(
    view: View, name: str, project: str | None, chosen: Mapping[str, Release]
) -> list[Stack]:
    """One for each op that the name may mean. `chosen` has a release for some projects."""
    name = name.strip().removesuffix(C_API.first_stage)
    undefined = _undefined(LayerLocator(view, chosen), name, project)
    try:
        ops = _meant(view, name, project, chosen)
    except NotFound:
        if not undefined:
            raise
        ops = []
    if chosen and project is None:
        ops = _of_the_chosen(ops, chosen)
    # A schema is one op, however many projects define or implement it.
    distinct = {op.path if is_schema_path(op.path) else op: op for op in ops}
    return [*undefined, *stacks_of(view, distinct.values(), chosen)]


def _meant(view: View, name: str, project: str | None, chosen: Mapping[str, Release]) -> list[Op]:
    try:
        return view.matches(name, project)
    except NotFound:
        # The plugin knows the schema behind a name of the backend's, even without the backend.
        schema = same_schema(name)
        if not schema or not LayerLocator(view, chosen).resolve([schema])[schema]:
            raise
        return view.matches(schema, project)


def _of_the_chosen(ops: list[Op], chosen: Mapping[str, Release]) -> list[Op]:
    """Leave out another framework's namesakes, once one framework's release is chosen."""
    if not any(each in chosen for each in _ON_TOP):
        return ops
    kept = [op for op in ops if op.project.name in chosen or op.project.name not in _ON_TOP]
    return kept or ops


def _undefined(locator: LayerLocator, name: str, project: str | None) -> list[Stack]:
    """Return the callers of a kernel that is not published, or of a function in an unread part."""
    in_toolkit = expected_project(name) == TOOLKIT and project_name(project or TOOLKIT) == TOOLKIT
    if not in_toolkit or not name.isidentifier() or locator.resolve([name])[name]:
        return []
    callers = Ascent(locator).callers_of_name(name)
    return [Stack(Step(name, gap=locator.lack(TOOLKIT, name, {})), callers)] if callers else []


def stacks_of(view: View, ops: Iterable[Op], chosen: Mapping[str, Release]) -> list[Stack]:
    """What an earlier one has followed down, a later one only names."""
    locator = LayerLocator(view, chosen)
    tops = map(Descent(locator).start, ops)
    return [Stack(top, Ascent(locator).callers(top)) for top in tops]
