"""Where to look next when a question about dtypes has no answer at the op that was named."""

from catalog.model.ops.definition import OpKind
from catalog.query.ops import Op
from catalog.query.stack import stacks_of
from catalog.query.view import View


def kernels_below(view: View, op: Op) -> list[str]:
    """Those that it may run, and whose dtypes are stated."""
    (stack,) = stacks_of(view, [op], {})
    steps = stack.top.walk()
    return sorted({step.path for step in steps if any(f.definition.dtypes for f in step.found)})


def documented_callers(view: View, kernel: Op, chip: str) -> list[str]:
    """Of its aclnn functions that are documented for the chip, those that call least else."""
    (stack,) = stacks_of(view, [kernel], {})
    found = (each.definition for step in stack.callers for each in step.found)
    functions = [each for each in found if each.kind is OpKind.C_API and each.has_target(chip)]
    fewest = min((len(each.calls or ()) for each in functions), default=0)
    return sorted(each.defined_at for each in functions if len(each.calls or ()) == fewest)
