"""An op's signatures in one release, a parameter a line, each with the release that brought it."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.model.releases.lifetime import Lifetime, Span, lifetime
from catalog.model.releases.parameters import Parameters
from catalog.reports.wording.lifetimes import since

_UNCALLED_KINDS = (OpKind.KERNEL, OpKind.NAME, OpKind.PROPERTY, OpKind.MODULE, OpKind.CONSTANT)


class Line(NamedTuple):
    parameter: Parameter
    since: str
    original: bool
    """It was first seen when the op was."""
    later: bool
    """It is known to have come after the op did."""


class Overload(NamedTuple):
    role: SignatureRole
    signature: Signature | None
    """None where the sources do not show this role."""
    lines: list[Line | str]
    """A string is a separator, `/` or `*`."""


def overloads(
    definition: Definition, version: str, of_op: Lifetime, parameters: Parameters
) -> Iterator[Overload]:
    def line(role: SignatureRole, parameter: Parameter) -> Line:
        own = lifetime(of_op.lineage, parameters.known(parameter.name, role))
        assert own, "it is in this release"
        span = _span_of(own, version)
        with_op = span.first_seen_in == _span_of(of_op, version).first_seen_in
        return Line(parameter, since(own, span), with_op, bool(span.last_absent_in) and not with_op)

    expected = {definition.first_role, SignatureRole.CALL}
    for role in SignatureRole:
        known = definition.overloads(role)
        if known is None and role in expected and definition.kind not in _UNCALLED_KINDS:
            yield Overload(role, None, [])
        for signature in known or ():
            lines = [line(role, each) for each in signature.parameters]
            yield Overload(role, signature, _with_separators(lines))


def _span_of(found: Lifetime, version: str) -> Span:
    """The arrival on this release's own line: other lines have theirs."""
    starts = {span.first_seen_in: span for span in found.spans}
    line = (version, *found.lineage.ancestors(version))
    return next(starts[each] for each in line if each in starts)


def _with_separators(lines: list[Line]) -> list[Line | str]:
    kinds = [line.parameter.kind for line in lines]
    written: list[Line | str] = list(lines)
    if ParameterKind.KEYWORD_ONLY in kinds and ParameterKind.VAR_POSITIONAL not in kinds:
        written.insert(kinds.index(ParameterKind.KEYWORD_ONLY), "*")
    if positional_only := kinds.count(ParameterKind.POSITIONAL_ONLY):
        written.insert(positional_only, "/")
    return written
