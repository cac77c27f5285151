"""How the ops that the code calls run on one chip, in one dtype."""

from collections.abc import Iterator
from itertools import islice

from catalog.check.code.terms import Attribute, Called, Operation, Term
from catalog.check.findings.scenario import UseResult
from catalog.check.report import Explanation, Fallback, Porting, Problem, Unsupported
from catalog.compat.outcome import definition_of
from catalog.compat.reference import Reference
from catalog.frameworks.chips import CHIPS, target_key
from catalog.model.changes.difference import Severity
from catalog.model.errors import BadInput
from catalog.model.log.inventory import Project
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import dtype_name, is_dtype
from catalog.query.ops import Op
from catalog.query.stack.layers import BACKEND, PLUGIN, TOOLKIT
from catalog.query.stack.locating import LayerLocator
from catalog.query.stack.pairing import Matched
from catalog.query.stack.steps import Route
from catalog.query.stack.support import Extent, Support, op_support
from catalog.query.view import View

_FURTHEST = 200


class Port:
    def __init__(self, view: View, layers: Matched, target: str, dtype: str | None) -> None:
        self._view, self._layers, self._chip = view, layers, target_key(target)
        if self._chip not in CHIPS:
            raise BadInput(f"{target!r} is no chip that opcat knows; they are {', '.join(CHIPS)}")
        if dtype and not is_dtype(dtype):
            raise BadInput(f"{dtype!r} is no dtype; give one such as bf16, float16 or int8")
        self._dtype = dtype_name(dtype) if dtype else None
        self._ops: dict[str, Support | None] = {}

    def explanations(self, project: Project, result: UseResult) -> Iterator[Explanation]:
        """Yield what is wrong with a call. A layer answers where it is built."""
        use, ref, outcome, runs = result
        found = definition_of(outcome)
        if not (found and ref.arguments) or ref.is_instance or ref.names[-1] == "__init__":
            return
        if not runs():
            return
        if ref.path not in self._ops:
            self._ops[ref.path] = self._support(project, ref, found)
        if support := self._ops[ref.path]:
            if support.dtype and _is_cast(use.mention.call, self._dtype):
                support = support._replace(dtype=None)
            yield from self._faults(ref.path, support)

    def summary(self) -> Porting:
        below = [PLUGIN, TOOLKIT] if BACKEND in self._layers.chosen else [TOOLKIT]
        lacking = [each for each in below if self._view.inventory.find(each) is None]
        ops = {path: each for path, each in sorted(self._ops.items()) if each}
        return Porting(self._chip, self._dtype, self._layers, lacking, ops)

    def _support(self, project: Project, ref: Reference, found: Definition) -> Support | None:
        """Return None for what is no op, such as `torch.manual_seed`."""
        chosen, ops = self._layers.chosen, [Op(project, ref.path)]
        if ref.packet:
            path = ".".join([ref.packet, *ref.names[4:]]).removesuffix(".default")
            ops = LayerLocator(self._view, chosen).resolve([path])[path]
        support = op_support(self._view, ops, chosen, self._chip, self._dtype)
        is_op = support.schemas or support.route or support.primitives
        return support if is_op or found.kind is OpKind.SCHEMA else None

    def _faults(self, path: str, support: Support) -> Iterator[Explanation]:
        if support.route is Route.CPU_FALLBACK:
            schemas = tuple(each.path for each in support.schemas)
            cause = Fallback(schemas, self._layers.chosen[BACKEND], support.implemented_in)
            yield Explanation(Severity.RISKY, Problem.CPU_FALLBACK, path, cause)
        for problem, refusal, dtype in (
            (Problem.CHIP_REFUSED, support.chip, None),
            (Problem.DTYPE_REFUSED, support.dtype, self._dtype),
        ):
            if refusal:
                severity = Severity.BREAKING if refusal.extent is Extent.EVERY else Severity.RISKY
                yield Explanation(severity, problem, path, Unsupported(refusal, self._chip, dtype))


def _is_cast(call: Called | None, dtype: str | None) -> bool:
    """Return whether the call's tensors come from one that the code gave another dtype."""
    terms: list[Term] = [call] if call else []
    for term in islice(terms, _FURTHEST):
        match term:
            case Attribute(_, name) if is_dtype(name):  # `x.float()`, `dtype=torch.float32`
                return dtype_name(name) != dtype
            case Attribute(_, "dtype" | "type_as"):
                return False
            case Attribute(owner):
                terms.append(owner)
            case Called(function, positional, keywords):
                terms += (function, *positional, *keywords.values())
            case Operation(_, operands):
                terms += operands
    return False
