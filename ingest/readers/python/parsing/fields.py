"""The annotated names of a class body, from which a dataclass or its like makes `__init__`."""

import ast
from collections.abc import Iterator, Sequence

from ingest.readers.python.parsing.spelling import annotation_text, default_text, last_name
from ingest.readers.python.summary import Field


def fields_of(body: Sequence[ast.stmt]) -> Iterator[Field]:
    for node in body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            name, annotation = node.target.id, annotation_text(node.annotation) or ""
            if isinstance(node.value, ast.Call):
                yield _specified(name, annotation, node.value)
            else:
                yield Field(name, annotation, default_text(node.value))


def _specified(name: str, annotation: str, call: ast.Call) -> Field:
    options = {each.arg: each.value for each in call.keywords}
    default = options.get("default", call.args[0] if call.args else None)
    if factory := options.get("default_factory", options.get("factory")):
        default = ast.Call(factory, [], [])
    constants = {key: each.value for key, each in options.items() if type(each) is ast.Constant}
    text, alias = default_text(default), constants.get("alias")
    return Field(
        name,
        annotation,
        None if text == "..." else text,
        bool(constants.get("init", True)),
        bool(constants["kw_only"]) if "kw_only" in constants else None,
        alias if isinstance(alias, str) and alias.isidentifier() else None,
        last_name(call),
        default_text(call),
    )
