"""The `__init__` that a class gets from its fields, as a dataclass or a NamedTuple does."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.ops.signature import (
    Derivation,
    Doubt,
    Parameter,
    ParameterKind,
    Signature,
    SignatureRole,
)
from ingest.readers.python import standard_library
from ingest.readers.python.describing import models
from ingest.readers.python.linking.inheritance import Ancestor, Hierarchy
from ingest.readers.python.linking.values import Class, Function
from ingest.readers.python.parsing.fields import BARE_SPECIFIERS
from ingest.readers.python.summary import (
    Call,
    Constant,
    DottedName,
    Expression,
    Field,
    FunctionSummary,
    Operation,
)
from ingest.readers.python.wrapping.decorators import Decorators

_CLASS_VARIABLE = re.compile(r"(\w+\.)?ClassVar\b")
_TRANSFORMS = frozenset({"dataclass_transform", "__dataclass_transform__"})
_DEFINERS = frozenset({"define", "frozen", "mutable"})
_OLDER_DEFINERS = frozenset({"s", "attrs", "attributes"})
"""With these, an annotation makes a field only on request."""
_TRUE, _FALSE = Constant(True), Constant(False)


class Rules(NamedTuple):
    maker: str = ""
    """The last name of the decorator that makes it a record, if one does."""
    init: bool = True
    keyword_only: bool = False
    specifiers: frozenset[str] = frozenset({"field"})
    by_specifier: bool = False
    """In the manner of attrs: a field needs no annotation, and its argument has no `_`."""
    annotated: bool = True
    """An annotation alone makes a field."""
    validates: bool = False
    """It is one of `models`."""


class Records:
    def __init__(self, hierarchy: Hierarchy, decorators: Decorators) -> None:
        self._hierarchy = hierarchy
        self._decorators = decorators
        self._rules: dict[Class, Rules | None] = {}

    def rules(self, cls: Class) -> Rules | None:
        """None if it is no record."""
        if cls not in self._rules:
            self._rules[cls] = self._find_rules(cls)
        return self._rules[cls]

    def field_names(self, cls: Class) -> set[str]:
        """Those of a record's own, whose defaults belong to its `__init__`."""
        rules = self.rules(cls) if cls.summary.fields else None
        if not (rules and rules.init):
            return set()
        return {each.name for each in _own_fields(cls, rules) if not _is_class_variable(each)}

    def generated_init(self, cls: Class) -> Signature | None:
        own = self.rules(cls)
        if own is None or not own.init:
            return None
        order = self._hierarchy.order(cls)
        fields = self._fields(order, own)
        parameters = sorted(fields.values(), key=lambda each: not each.positional)
        derivation = None if self._is_spelled_out(order, fields) else Derivation.FIELDS
        signature = Signature(SignatureRole.INIT, tuple(parameters), derived_from=derivation)
        if own.validates:
            return models.signature_of(signature, fields, order)
        unread = tuple(
            each for each in order if isinstance(each, str) and not standard_library.has(each)
        )
        if not unread:
            return signature
        rest = Parameter("base_fields", ParameterKind.VAR_KEYWORD)
        return signature.changed(
            parameters=(*parameters, rest),
            derived_from=Derivation.FIELDS,
            doubts=(Doubt.POSITIONS, Doubt.REQUIRED),
            unfollowed=unread,
            unread_bases=unread,
        )

    def _is_spelled_out(self, order: Sequence[Ancestor], fields: Mapping[str, Parameter]) -> bool:
        """Whether these are plain dataclasses, whose parameters are just what the fields say."""
        written: dict[str, str | None] = {}
        for cls in reversed(order):
            if isinstance(cls, Class) and (rules := self.rules(cls)):
                is_tuple = any(each in standard_library.NAMED_TUPLES for each in order[1:2])
                if rules.maker != "dataclass" and not is_tuple:
                    return False
                own = (each for each in cls.summary.fields if each.in_init and each.type)
                written |= {each.name: each.default for each in own if not _is_class_variable(each)}
        return written == {each.name: each.default for each in fields.values()}

    def _fields(self, order: Sequence[Ancestor], own: Rules) -> dict[str, Parameter]:
        fields: dict[str, Parameter] = {}
        for cls in reversed(order):
            if not isinstance(cls, Class):
                continue
            rules = self.rules(cls) or (own if own.validates else None)
            for field in _own_fields(cls, rules) if rules else ():
                assert rules
                if rules.by_specifier or _is_class_variable(field) or not field.in_init:
                    fields.pop(field.name, None)
                if field.in_init and not _is_class_variable(field):
                    fields[field.name] = self._parameter(cls, field, rules)
        return fields

    def _parameter(self, cls: Class, field: Field, rules: Rules) -> Parameter:
        name = field.alias or (field.name.lstrip("_") if rules.by_specifier else field.name)
        kind = (
            ParameterKind.KEYWORD_ONLY
            if field.keyword_only
            else ParameterKind.POSITIONAL_OR_KEYWORD
        )
        default = field.default
        if default is None and rules.by_specifier:
            default = _default_method(cls, field.name)
        elif default is None and not (field.specifier or rules.validates):
            default = self._class_attribute(cls, field.name)
        variable = cls.variables.get(field.name)
        value = variable.literal if variable and variable.literal != default else None
        return Parameter(name, kind, default, field.type, default_value=value)

    def _class_attribute(self, cls: Class, name: str) -> str | None:
        """A field that is only annotated has for its default what the class has or inherits."""
        for each in self._hierarchy.order(cls):
            if not (isinstance(each, Class) and name in each.names):
                continue
            field = next((one for one in each.summary.fields if one.name == name), None)
            if field and field.default is None and each.module.files.stub:
                continue  # a stub binds every name that it annotates
            if field is None or (field.default is None and not field.specifier):
                variable = each.variables.get(name)
                return (variable and variable.literal) or "..."
            if field.specifier != "field":
                return field.call or field.default
            if field.default and not field.has_factory:
                return field.default
        return None

    def _find_rules(self, cls: Class) -> Rules | None:
        order = self._hierarchy.order(cls)
        if len(order) > 1 and order[1] in standard_library.NAMED_TUPLES:
            return Rules()
        rules, options = self._by_ancestors(order), dict(cls.summary.options)
        for applied in self._decorators.of_class(cls):
            if (given := applied.outcome.record_options) is not None:
                options = {key: Constant(each) for key, each in given.items() if type(each) is bool}
                rules = Rules()
                if applied.decorator is None:
                    return _with_options(rules, options)  # a decorator leaves that `__init__` be
        for name, expression in cls.summary.decorators:
            if found := _by_decorator(cls, name, _keywords(expression)):
                return _with_options(found._replace(maker=name), _keywords(expression))
        return rules and _with_options(rules, options)

    def _by_ancestors(self, order: Sequence[Ancestor]) -> Rules | None:
        if models.is_model(order):
            return Rules(keyword_only=True, specifiers=frozenset({"Field"}), validates=True)
        for index, cls in enumerate(order):
            if not isinstance(cls, Class):
                continue
            metaclasses = (each for each in cls.transforms if isinstance(each, Class))
            makers = [maker for each in metaclasses for maker in self._hierarchy.order(each)]
            for maker in [cls, *makers] if index else makers if cls.summary.fields else ():
                if isinstance(maker, Class) and (rules := _transform(maker)):
                    return rules._replace(validates=models.takes_data(cls))
        return None


def _by_decorator(cls: Class, name: str, options: Mapping[str, Expression]) -> Rules | None:
    fields = cls.summary.fields
    if name in _DEFINERS | _OLDER_DEFINERS:
        is_implied = name in _DEFINERS and all(each.type is not None for each in fields)
        annotated = options.get("auto_attribs", Constant(is_implied)) == _TRUE
        is_foreign = not any(_is_named(each, name) for each in cls.transforms)
        if is_foreign or any(each.specifier in BARE_SPECIFIERS for each in fields):
            return Rules(specifiers=BARE_SPECIFIERS, by_specifier=True, annotated=annotated)
    if name == "dataclass":
        return Rules(specifiers=frozenset({"field", "Field", "ib"}))
    makers = (each for each in cls.transforms if _is_named(each, name))
    return next(filter(None, map(_transform, makers)), None)


def _is_named(maker: Function | Class, name: str) -> bool:
    return isinstance(maker, Function) and maker.summary.name == name


def _transform(maker: Function | Class) -> Rules | None:
    for name, expression in maker.summary.decorators:
        if name in _TRANSFORMS:
            given = _keywords(expression)
            listed = given.get("field_specifiers")
            named = listed.operands if isinstance(listed, Operation) else ()
            specifiers = {
                (each.name, *each.attributes)[-1] for each in named if isinstance(each, DottedName)
            }
            return Rules(
                keyword_only=given.get("kw_only_default") == _TRUE,
                specifiers=frozenset({"field", *specifiers}),
            )
    return None


def _keywords(expression: Expression) -> dict[str, Expression]:
    return dict(expression.keywords) if isinstance(expression, Call) else {}


def _with_options(rules: Rules, options: Mapping[str, Expression]) -> Rules:
    keyword_only = options["kw_only"] == _TRUE if "kw_only" in options else rules.keyword_only
    return rules._replace(init=options.get("init") != _FALSE, keyword_only=keyword_only)


def _own_fields(cls: Class, rules: Rules) -> Iterator[Field]:
    keyword_only = rules.keyword_only
    for field in cls.summary.fields:
        is_specified = field.specifier in rules.specifiers
        if field.call and not is_specified:
            field = Field(field.name, field.type, field.call)
        if (field.type or "").endswith("KW_ONLY"):
            keyword_only = True
        elif rules.validates and not models.is_field(field.name):
            continue
        elif (rules.annotated and field.type is not None) or (rules.by_specifier and is_specified):
            is_stated = field.keyword_only is not None
            yield field if is_stated else field._replace(keyword_only=keyword_only)


def _is_class_variable(field: Field) -> bool:
    return _CLASS_VARIABLE.match(field.type or "") is not None


def _default_method(cls: Class, name: str) -> str | None:
    """`@name.default`"""
    marked = DottedName(name, ("default",))
    for each in cls.summary.body:
        if isinstance(each, FunctionSummary) and marked in (
            one.expression for one in each.decorators
        ):
            return f"self.{each.name}()"
    return None
