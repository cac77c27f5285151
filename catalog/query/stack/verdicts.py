"""Whether an op of any layer takes a dtype on a chip, by the aclnn functions below or above it."""

from typing import NamedTuple

from catalog.frameworks.chips import current_name, target_key
from catalog.model.ops import support
from catalog.model.ops.definition import OpKind
from catalog.model.ops.dtypes import dtype_name, is_dtype
from catalog.query import lifetimes
from catalog.query.ops import Op
from catalog.query.stack import stacks_of
from catalog.query.stack.steps import Found, Route, Step
from catalog.query.stack.support import route_of, taken, way_down, ways_down
from catalog.query.view import View

_MOST_CALLERS = 5


class FunctionVerdict(NamedTuple):
    found: Found
    taken: bool | None
    answer: lifetimes.Answer | None
    """Of the releases in which it takes the dtype, if there are any."""


class DtypeVerdict(NamedTuple):
    op: Op
    dtype: str
    chip: str | None
    """None where no chip was asked about, and none is stated."""
    taken: bool | None
    functions: tuple[FunctionVerdict, ...]
    route: Route | None = None


def dtype_verdicts(view: View, op: Op, name: str, target: str | None) -> list[DtypeVerdict]:
    """Return one for the chip, or for each that is stated; none where a kernel has to answer."""
    if not is_dtype(name) or view.lifetime(op) is None:
        return []
    top = way_down(view, op, {})
    if top.found and top.found[0].definition.kind is OpKind.KERNEL:
        is_silent = target and not lifetimes.stated_dtypes(view, op, target)
        ways = [*_documented_callers(view, op, target)] if target and is_silent else []
    else:
        ways = ways_down(top)
    functions = list(filter(None, ways))
    stated = {current_name(c) for each in functions for c in each.definition.parameter_dtypes or ()}
    chips = [target_key(target)] if target else sorted(stated)
    dtype = dtype_name(name)
    verdicts = [
        DtypeVerdict(
            op,
            dtype,
            chip,
            taken(ways, dtype, chip),
            tuple(_of_function(view, each, dtype, chip) for each in _on_chip(functions, chip)),
        )
        for chip in chips
    ]
    if stated or any(each.taken is not None for each in verdicts):
        return verdicts
    return _not_native(op, top, dtype, target)


def _not_native(op: Op, top: Step, dtype: str, target: str | None) -> list[DtypeVerdict]:
    route = route_of(top)
    if route not in (Route.COMPOSED, Route.CPU_FALLBACK):
        return []
    return [DtypeVerdict(op, dtype, target and target_key(target), None, (), route)]


def _on_chip(functions: list[Found], chip: str) -> list[Found]:
    """Leave out those that are for other chips, if any is left."""
    left = [each for each in functions if support.runs_on(each.definition, chip) is not False]
    return left or functions


def _of_function(view: View, found: Found, dtype: str, chip: str) -> FunctionVerdict:
    answer = next(iter(lifetimes.answers(view, found.op, dtype, chip)), None)
    return FunctionVerdict(found, support.takes(found.definition, dtype, chip), answer)


def _documented_callers(view: View, kernel: Op, chip: str) -> list[Found | None]:
    """Return, of its aclnn functions that state dtypes for the chip, those that call least else."""
    (stack,) = stacks_of(view, [kernel], {})
    found = (each for step in stack.callers for each in step.found)
    functions = [
        each
        for each in found
        if each.definition.kind is OpKind.C_API and support.parameters_on(each.definition, chip)
    ]
    fewest = min((len(each.definition.calls or ()) for each in functions), default=0)
    nearest = [each for each in functions if len(each.definition.calls or ()) == fewest]
    # A longer name is most often a variant: in place, or with further arguments.
    nearest.sort(key=lambda each: (len(each.op.path), each.op.path))
    return [*nearest[:_MOST_CALLERS], *([None] if nearest[_MOST_CALLERS:] else [])]
