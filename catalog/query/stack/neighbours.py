"""Where to look next when a question about dtypes has no answer at the op that was named."""

from catalog.query.ops import Op
from catalog.query.stack import stacks_of
from catalog.query.view import View


def kernels_below(view: View, op: Op) -> list[str]:
    """Those that it may run, and whose dtypes are stated."""
    (stack,) = stacks_of(view, [op], {})
    steps = stack.top.walk()
    return sorted({step.path for step in steps if any(f.definition.dtypes for f in step.found)})
