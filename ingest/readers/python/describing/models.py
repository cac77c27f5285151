"""Records that validate their keywords, in the manner of pydantic's models."""

import re
from collections.abc import Iterator, Mapping, Sequence

from catalog.model.ops.signature import Derivation, Doubt, Parameter, ParameterKind, Signature
from ingest.readers.python import standard_library
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.values import Class, Function
from ingest.readers.python.summary import (
    Assign,
    Call,
    ClassSummary,
    Constant,
    DottedName,
    Expression,
    FunctionSummary,
    Operation,
)
from ingest.readers.python.wrapping.effects import EVERY_DOUBT, doubted

_BASE = "BaseModel"
_SETTINGS = "model_config"
_BY_NAME = ("populate_by_name", "validate_by_name", "allow_population_by_field_name")
_OF_WHOLE_INPUT = frozenset({"model_validator", "root_validator"})
_MAY_BE_NONE = re.compile(r"Optional\[|\bNone\b|^(\w+\.)?Any$")


def is_model(order: Sequence[Ancestor]) -> bool:
    """Whether a base in another project makes it one."""
    foreign = _foreign(order)
    fields = [field for each in order if isinstance(each, Class) for field in each.summary.fields]
    if not foreign or not any(each.type for each in fields):
        return False
    return (
        any(each.endswith(f".{_BASE}") for each in foreign)
        or any(each.specifier == "Field" and each.type for each in fields)
        or any(isinstance(each, Class) and _SETTINGS in each.names for each in order)
    )


def takes_data(base: Class) -> bool:
    """Whether its `__init__` is `(self, **data)`, which the fields only describe."""
    init = base.names.get("__init__")
    parameters = init.summary.signature.parameters if isinstance(init, Function) else ()
    return [each.kind for each in parameters[1:]] == [ParameterKind.VAR_KEYWORD]


def is_field(name: str) -> bool:
    return not name.startswith("_") and name != _SETTINGS


def signature_of(
    plain: Signature, fields: Mapping[str, Parameter], order: Sequence[Ancestor]
) -> Signature:
    """`plain` has the fields, each under its alias. Unless told to, a model refuses no keyword."""
    classes = [each for each in order if isinstance(each, Class)]
    settings = {key: value for each in reversed(classes) for key, value in _settings(each.summary)}
    parameters = list(plain.parameters)
    if any(settings.get(each) == Constant(True) for each in _BY_NAME):
        parameters += (
            each.changed(name=name, default="...", alias_of=each.name)
            for name, each in fields.items()
            if name != each.name
        )
    unread = [each for each in _foreign(order) if not each.endswith(f".{_BASE}")]
    if unread or not _forbids(settings.get("extra")):
        parameters.append(Parameter("data", ParameterKind.VAR_KEYWORD))
    signature = plain.changed(parameters=tuple(parameters), derived_from=Derivation.FIELDS)
    for base in unread:
        signature = doubted(signature, EVERY_DOUBT, base)
    if "**" in settings or "alias_generator" in settings or any(map(_renames_input, classes)):
        return doubted(signature, {Doubt.KEYWORDS, Doubt.REQUIRED}, "its validation")
    # Before pydantic 2, a field that may be None needed no default.
    is_optional = any(each.required and _MAY_BE_NONE.search(each.type or "") for each in parameters)
    if is_optional and not any(_SETTINGS in each.names for each in classes):
        return doubted(signature, {Doubt.REQUIRED}, "its validation")
    return signature


def _foreign(order: Sequence[Ancestor]) -> list[str]:
    return [each for each in order if isinstance(each, str) and not standard_library.has(each)]


def _settings(cls: ClassSummary) -> Iterator[tuple[object, Expression]]:
    """The key `**` stands for any that could not be read."""
    for statement in cls.body:
        match statement:
            case Assign((DottedName(name),), value) if name == _SETTINGS:
                yield from _pairs(value)
            case ClassSummary("Config", bases):
                yield from [("**", None)] if bases else []
                for each in statement.body:
                    if isinstance(each, Assign) and each.targets:
                        yield getattr(each.targets[0], "name", ""), each.value
    yield from cls.options


def _pairs(value: Expression) -> Iterator[tuple[object, Expression]]:
    match value:
        case Call(_, (), keywords):
            yield from keywords
        case Operation("dict", (Operation("list", pairs),)):
            for pair in pairs:
                match pair:
                    case Operation(_, (Constant(key), given)):
                        yield key, given
                    case _:
                        yield "**", None
        case _:
            yield "**", None


def _forbids(extra: Expression) -> bool:
    is_member = isinstance(extra, DottedName) and extra.attributes[-1:] == ("forbid",)
    return is_member or extra == Constant("forbid")


def _renames_input(cls: Class) -> bool:
    """A validator that sees the input first, or an alias that could not be read."""
    methods = (each for each in cls.summary.body if isinstance(each, FunctionSummary))
    return any(each.alias == "" for each in cls.summary.fields) or any(
        name in _OF_WHOLE_INPUT and ("mode", Constant("after")) not in getattr(call, "keywords", ())
        for each in methods
        for name, call in each.decorators
    )
