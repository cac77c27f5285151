"""The `__init__` that a dataclass, a NamedTuple or a `dataclass_transform` gives a class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class, Function, final
from ingest.readers.python.standard_library import NAMED_TUPLES
from ingest.readers.python.summary import Call, Constant, DottedName, Expression, Operation

_MAX_ANCESTORS = 100
_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")
_TRANSFORMS = frozenset({"dataclass_transform", "__dataclass_transform__"})
_TRUE, _FALSE = Constant(True), Constant(False)


class _Rules(NamedTuple):
    init: bool = True
    keyword_only: bool = False
    specifiers: frozenset[str] = frozenset({"field"})


def generated_init(order: Sequence[Ancestor]) -> Signature | None:
    """For the first class of `order`, if it is a record."""
    cls = order[0]
    if not isinstance(cls, Class):
        return None
    if len(order) > 1 and order[1] in NAMED_TUPLES:
        return Signature(SignatureRole.INIT, tuple(_parameters(cls, _Rules())))
    own = _rules(cls)
    if own is None or not own.init:
        return None
    fields: dict[str, Parameter] = {}
    for ancestor in reversed(order):
        if isinstance(ancestor, Class) and (rules := _rules(ancestor)):
            fields |= {each.name: each for each in _parameters(ancestor, rules)}
            for each in ancestor.summary.fields:
                if not each.in_init and each.specifier in rules.specifiers:
                    fields.pop(each.name, None)
    parameters = sorted(fields.values(), key=lambda each: not each.positional)
    return Signature(SignatureRole.INIT, tuple(parameters))


def field_names(order: Sequence[Ancestor]) -> set[str]:
    """Those of a record's own, whose defaults belong to its `__init__`."""
    cls = order[0]
    if not (isinstance(cls, Class) and cls.summary.fields and generated_init(order)):
        return set()
    return {each.name for each in cls.summary.fields if not _CLASS_VARIABLE.match(each.type)}


def _rules(cls: Class) -> _Rules | None:
    given = {name: _keywords(expression) for name, expression in cls.summary.decorators}
    if "dataclass" in given:
        return _with_options(_Rules(), given["dataclass"])
    for maker in cls.transforms:
        if isinstance(maker, Function) and (rules := _transform(maker)):
            return _with_options(rules, given.get(maker.summary.name, {}))
    for ancestor in _ancestors(cls):
        metaclasses = (each for each in ancestor.transforms if isinstance(each, Class))
        for maker in (
            ancestor,
            *(base for each in metaclasses for base in (each, *_ancestors(each))),
        ):
            if rules := _transform(maker):
                return _with_options(rules, dict(cls.summary.options))
    own = (each for each in cls.transforms if isinstance(each, Class) and cls.summary.fields)
    rules = next(filter(None, map(_transform, own)), None)
    return rules and _with_options(rules, dict(cls.summary.options))


def _ancestors(cls: Class) -> list[Class]:
    found = [cls]
    for each in found:
        if len(found) < _MAX_ANCESTORS:
            found += [base for base in map(final, each.bases) if isinstance(base, Class)]
    return found[1:]


def _transform(maker: Function | Class) -> _Rules | None:
    for name, expression in maker.summary.decorators:
        if name in _TRANSFORMS:
            given = _keywords(expression)
            listed = given.get("field_specifiers")
            named = listed.operands if isinstance(listed, Operation) else ()
            specifiers = {
                (each.name, *each.attributes)[-1] for each in named if isinstance(each, DottedName)
            }
            return _Rules(
                True, given.get("kw_only_default") == _TRUE, frozenset({"field", *specifiers})
            )
    return None


def _keywords(expression: Expression) -> dict[str, Expression]:
    return dict(expression.keywords) if isinstance(expression, Call) else {}


def _with_options(rules: _Rules, options: Mapping[str, Expression]) -> _Rules:
    keyword_only = options["kw_only"] == _TRUE if "kw_only" in options else rules.keyword_only
    return rules._replace(init=options.get("init") != _FALSE, keyword_only=keyword_only)


def _parameters(cls: Class, rules: _Rules) -> Iterator[Parameter]:
    keyword_only = rules.keyword_only
    for field in cls.summary.fields:
        if field.call and field.specifier not in rules.specifiers:
            field = field._replace(default=field.call, keyword_only=None, alias=None)
        if field.type.endswith("KW_ONLY"):
            keyword_only = True
        elif not _CLASS_VARIABLE.match(field.type):
            by_keyword = keyword_only if field.keyword_only is None else field.keyword_only
            kind = ParameterKind.KEYWORD_ONLY if by_keyword else ParameterKind.POSITIONAL_OR_KEYWORD
            variable = cls.variables.get(field.name)
            value = variable.literal if variable and variable.literal != field.default else None
            yield Parameter(
                field.alias or field.name, kind, field.default, field.type, default_value=value
            )
