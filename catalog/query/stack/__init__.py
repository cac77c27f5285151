"""The way from a framework's op down to kernels, and from a kernel up to its callers."""

from collections.abc import Iterable, Mapping

from catalog.model.errors import NotFound
from catalog.model.log.inventory import Release
from catalog.model.ops.paths import is_schema_path
from catalog.query.ops import Op
from catalog.query.stack.ascending import Ascent
from catalog.query.stack.descending import Descent
from catalog.query.stack.layers import same_schema
from catalog.query.stack.locating import Locator
from catalog.query.stack.steps import Stack
from catalog.query.view import View


def stacks(
    view: View, name: str, project: str | None, chosen: Mapping[str, Release]
) -> list[Stack]:
    """One for each op that the name may mean. `chosen` has a release for some projects."""
    try:
        ops = view.matches(name, project)
    except NotFound:
        # op-plugin knows the schema behind a name of torch-npu's, even without torch-npu.
        schema = same_schema(name)
        if not schema or not Locator(view, chosen).resolve([schema])[schema]:
            raise
        ops = view.matches(schema, project)
    # A schema is one op, however many projects define or implement it.
    distinct = {op.path if is_schema_path(op.path) else op: op for op in ops}
    return stacks_of(view, distinct.values(), chosen)


def stacks_of(view: View, ops: Iterable[Op], chosen: Mapping[str, Release]) -> list[Stack]:
    """What an earlier one has followed down, a later one only names."""
    locator = Locator(view, chosen)
    tops = map(Descent(locator).start, ops)
    return [Stack(top, Ascent(locator).callers(top)) for top in tops]
