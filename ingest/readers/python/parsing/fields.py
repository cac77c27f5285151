"""The names of a class body from which a dataclass or its like makes `__init__`."""

import ast
from collections.abc import Iterator, Sequence

from ingest.readers.python.parsing.spelling import annotation_text, default_text, last_name
from ingest.readers.python.summary import Field

BARE_SPECIFIERS = frozenset({"field", "ib", "attrib", "attr"})
"""The functions that make a field even of a name without an annotation."""


def fields_of(body: Sequence[ast.stmt]) -> Iterator[Field]:
    for node in body:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, value):
                yield _annotated(name, annotation, value)
            case ast.Assign([ast.Name(name)], ast.Call() as call):
                if last_name(call) in BARE_SPECIFIERS:
                    yield _specified(Field(name, None, None), call)


def _annotated(name: str, annotation: ast.expr, value: ast.expr | None) -> Field:
    field = Field(name, annotation_text(annotation) or "", None)
    match annotation:
        case ast.Subscript(_, ast.Tuple([_, *notes])) if last_name(annotation) == "Annotated":
            for each in notes:
                if isinstance(each, ast.Call) and last_name(each) == "Field":
                    field = _specified(field, each)._replace(specifier=None, call=None)
    if isinstance(value, ast.Call):
        return _specified(field, value)
    return field._replace(default=default_text(value)) if value else field


def _specified(field: Field, call: ast.Call) -> Field:
    options = {each.arg: each.value for each in call.keywords}
    default = options.get("default", call.args[0] if call.args else None)
    if factory := options.get("default_factory", options.get("factory")):
        default = ast.Call(factory, [], [])
    constants = {key: each.value for key, each in options.items() if type(each) is ast.Constant}
    text, alias = default_text(default), field.alias
    if given := options.get("validation_alias", options.get("alias")):
        name = given.value if isinstance(given, ast.Constant) else ""
        if name is not None:
            alias = name if isinstance(name, str) and name.isidentifier() else ""
    return field._replace(
        default=field.default if text in (None, "...") else text,
        in_init=bool(constants.get("init", True)),
        keyword_only=bool(constants["kw_only"]) if "kw_only" in constants else None,
        alias=alias,
        specifier=last_name(call),
        call=default_text(call),
        has_factory=factory is not None,
    )
