"""An op's signatures in one release, a parameter a line, each with the release that brought it."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.model.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.lifetime import Lifetime, Span
from catalog.model.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.query.ops import Op
from catalog.query.view import View


class Line(NamedTuple):
    parameter: Parameter | None
    separator: str = ""
    """`/` or `*`, on a line with no parameter."""
    since: Span | None = None
    later: bool = False
    """It came after the op did."""


class Overload(NamedTuple):
    role: SignatureRole
    signature: Signature | None
    """None where the sources do not show this role."""
    lines: list[Line]


def overloads(view: View, op: Op, version: str, definition: Definition) -> Iterator[Overload]:
    if definition.kind in (OpKind.KERNEL, OpKind.NAME, OpKind.PROPERTY):
        roles = [r for r in SignatureRole if definition.overloads(r)]
    else:
        roles = list(SignatureRole) if definition.kind in CLASS_KINDS else [SignatureRole.CALL]
    op_since = _span_of(view.lifetime(op), version)
    for role in roles:
        known = definition.overloads(role)
        if known is None:
            yield Overload(role, None, [])
        for signature in known or ():
            lines = []
            for each in _with_separators(signature):
                if isinstance(each, str):
                    lines.append(Line(None, each))
                elif since := _span_of(view.parameter(op, each.name, role), version):
                    with_op = op_since and op_since.first_seen_in == since.first_seen_in
                    lines.append(Line(each, "", since, bool(since.last_absent_in) and not with_op))
            yield Overload(role, signature, lines)


def _span_of(lifetime: Lifetime | None, version: str) -> Span | None:
    """The arrival on this release's own line: other lines have theirs."""
    if lifetime is None:
        return None
    starts = {span.first_seen_in: span for span in lifetime.spans}
    line = (version, *lifetime.lineage.ancestors(version))
    return next((starts[each] for each in line if each in starts), None)


def _with_separators(signature: Signature) -> list[Parameter | str]:
    kinds = [parameter.kind for parameter in signature.parameters]
    words: list[Parameter | str] = list(signature.parameters)
    if ParameterKind.KEYWORD_ONLY in kinds and ParameterKind.VAR_POSITIONAL not in kinds:
        words.insert(kinds.index(ParameterKind.KEYWORD_ONLY), "*")
    if positional_only := kinds.count(ParameterKind.POSITIONAL_ONLY):
        words.insert(positional_only, "/")
    return words
