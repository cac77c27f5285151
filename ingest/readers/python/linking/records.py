"""The `__init__` that a dataclass or a NamedTuple is given."""

import re
from collections.abc import Iterator, Sequence

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class
from ingest.readers.python.summary import Call, Constant, Expression

NAMED_TUPLES = frozenset({"typing.NamedTuple", "typing_extensions.NamedTuple"})

_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")


def generated_init(order: Sequence[Ancestor]) -> Signature | None:
    """For the first class of `order`, if it is a record."""
    cls = order[0]
    if not isinstance(cls, Class):
        return None
    if len(order) > 1 and order[1] in NAMED_TUPLES:
        return Signature(SignatureRole.INIT, tuple(_parameters(cls, keyword_only=False)))
    options = _dataclass_options(cls)
    if options is None or options.get("init") == Constant(False):
        return None
    fields: dict[str, Parameter] = {}
    for ancestor in reversed(order):
        if isinstance(ancestor, Class) and (options := _dataclass_options(ancestor)) is not None:
            keyword_only = options.get("kw_only") == Constant(True)
            fields |= {each.name: each for each in _parameters(ancestor, keyword_only)}
            for each in ancestor.summary.fields:
                if not each.in_init:
                    fields.pop(each.name, None)
    parameters = sorted(fields.values(), key=lambda each: not each.positional)
    return Signature(SignatureRole.INIT, tuple(parameters))


def _dataclass_options(cls: Class) -> dict[str, Expression] | None:
    for name, expression in cls.summary.decorators:
        if name == "dataclass":
            return dict(expression.keywords) if isinstance(expression, Call) else {}
    return None


def _parameters(cls: Class, keyword_only: bool) -> Iterator[Parameter]:
    for field in cls.summary.fields:
        if field.type.endswith("KW_ONLY"):
            keyword_only = True
        elif not _CLASS_VARIABLE.match(field.type):
            by_keyword = keyword_only if field.keyword_only is None else field.keyword_only
            kind = ParameterKind.KEYWORD_ONLY if by_keyword else ParameterKind.POSITIONAL_OR_KEYWORD
            yield Parameter(field.name, kind, field.default, field.type)
