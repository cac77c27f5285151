"""MindSpore's Python API: primitives, platforms, and the methods that Tensor has from C++."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from ingest.readers.frameworks.compiled import closing
from ingest.readers.frameworks.compiled.measurements import measurements_of
from ingest.readers.frameworks.layers import LayerProfile
from ingest.readers.frameworks.mindspore import primitives
from ingest.readers.frameworks.mindspore.callees import REGISTRY, callees_of
from ingest.readers.frameworks.mindspore.calls import Calls
from ingest.readers.frameworks.mindspore.platforms import platforms_in
from ingest.readers.frameworks.mindspore.primitive_facts import primitive_facts
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.describing.roles import Role
from ingest.readers.python.linking.functions import compiled_function
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.inheritance import Ancestor
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    DeprecationMark,
    Function,
    Instance,
    KnownCall,
    Value,
)
from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.parsing.statements import NoteTaker
from ingest.readers.python.summary import Prose
from ingest.readers.reader import Reading

_BESIDE_THE_OPS = (
    "akg",
    *(f"mindspore.{each}" for each in ("_akg", "_extends", "ops_generate", "ops._op_impl")),
    *(f"mindspore.{each}" for each in ("dataset", "mindrecord", "profiler", "rewrite")),
)
"""Compilers, data loading and tools. They are much of the code, and no user's op."""


def take_notes(node: FunctionNode | ast.ClassDef, statements: Sequence[ast.stmt]) -> object:
    if isinstance(node, ast.ClassDef):
        return primitive_facts(node.body, statements)
    return callees_of(node, statements)


class MindSporeProfile(LayerProfile):
    internal = LayerProfile.internal + r"|akg|mindspore\.(ops_generate|include|lib)"
    documented_signatures = True

    def __init__(self) -> None:
        self._registry: dict[str, Value] = {}
        self._calls: Calls | None = None
        self._warnings: tuple[str, ...] = ()

    def note_taker(self) -> NoteTaker:
        return take_notes

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        return {
            "attach_docstr": _attach_docstr,
            "builtins.setattr": partial(self._setattr, program),
            "mindspore.common._register_for_tensor.register": self._register,
        }

    def complete(self, program: Program) -> None:
        release = closing.release_of(program, "mindspore")
        if names := release and measurements_of(__package__).names_in(release):
            closing.close_classes(program, names)
        else:
            self._warnings = closing.unmeasured(release, "Tensor or Cell")

    def primitive_call(self, order: Sequence[Ancestor]) -> Role | None:
        return primitives.call_role(order) if primitives.is_primitive(order) else None

    def wording(self, mark: DeprecationMark, path: str) -> str | None:
        """The decorator takes a version and a substitute, and logs this sentence."""
        given = {
            **dict(zip(("version", "substitute"), mark.arguments, strict=False)),
            **mark.keywords,
        }
        version, substitute = given.get("version"), given.get("substitute")
        if not (isinstance(version, str) and version[:1].isdigit()):
            return super().wording(mark, path)
        instead = (
            f", use '{substitute}' instead" if substitute and isinstance(substitute, str) else ""
        )
        return (
            f"'{path.rpartition('.')[2]}' is deprecated from version {version} "
            f"and will be removed in a future version{instead}."
        )

    def amended(
        self,
        definition: Definition,
        op: Function | Class,
        owner: Class | None,
        describer: Describer,
    ) -> Definition:
        platforms = platforms_in(op.summary.docstring)
        if platforms.names:
            definition = definition.changed(targets=platforms.names)
        if platforms.deprecated and not definition.deprecated:
            said = Deprecation("Supported Platforms: Deprecated")
            definition = definition.changed(deprecated=True, deprecation=said)
        if isinstance(op, Class) and definition.kind is OpKind.PRIMITIVE:
            classes = [each for each in describer.hierarchy.order(op) if isinstance(each, Class)]
            return definition.changed(attributes=primitives.attributes(classes))
        if op.module.name.startswith(_BESIDE_THE_OPS):
            return definition
        self._calls = self._calls or Calls(describer, self._registry)
        calls = self._calls.of(op, owner)
        return definition.changed(calls=calls) if calls else definition

    def finished(self, reading: Reading, describer: Describer) -> Reading:
        return reading._replace(warnings=reading.warnings + self._warnings)

    def _setattr(
        self,
        program: Program,
        scope: Scope,
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
    ) -> Value:
        if arguments and isinstance(arguments[0], Instance) and arguments[0].name == REGISTRY:
            return self._register(scope, arguments[1:], keywords)
        return program.call_library("setattr", list(arguments), scope)

    def _register(self, _: Scope, arguments: Sequence[Value], __: Mapping[str, Value]) -> Value:
        """Tensor's methods reach the functions that implement them through this table."""
        match arguments:
            case [str(name), function]:
                self._registry[name] = function
        return UNKNOWN


def _attach_docstr(scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]) -> Value:
    """`attach_docstr("to", ...)` is all that shows of a compiled method of Tensor."""
    match scope.look_up("Tensor"), arguments:
        case Class() as tensor, [str(name), docstring]:
            text = docstring.text if isinstance(docstring, Prose) else ""
            tensor.names.setdefault(name, compiled_function(scope.module, name, text))
    return UNKNOWN
