"""Operators that any package defines in Python, through `torch.library`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.paths import is_schema_path, namespace_of, schema_path
from catalog.model.ops.signature import Signature
from catalog.model.releases.coverage import Coverage
from ingest.readers.frameworks.layers import LayerProfile
from ingest.readers.frameworks.pytorch.inference import NotInferredError, inferred_schema
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import UNKNOWN, Function, Known, KnownCall, Value, items
from ingest.readers.python.summary import Prose
from ingest.readers.reader import PackageFiles, Reading
from ingest.readers.schemas.grammar import OP_NAME, SchemaError, parse_schema
from ingest.readers.schemas.reading import schema_entry

_DECORATORS = (
    *("torch.library.custom_op", "torch._library.custom_ops.custom_op"),
    *("torch.library.triton_op", "torch._library.triton.triton_op"),
)
_DEFINING = (b".define(", b"custom_op(", b"triton_op(")
_LOADING = (b"load_library", b"cpp_extension")


class LibraryProfile(LayerProfile):
    transparent_decorators = LayerProfile.transparent_decorators | frozenset(
        f"torch.{name}"
        for names in (
            "no_grad enable_grad inference_mode set_grad_enabled autocast amp.autocast compile",
            "amp.custom_fwd amp.custom_bwd cuda.amp.autocast cuda.amp.custom_fwd",
            "cuda.amp.custom_bwd compiler.disable _dynamo.disable fx.wrap jit.export jit.ignore",
            "jit.unused jit.script_if_tracing",
        )
        for name in names.split()
    )

    def __init__(self, files: PackageFiles, operators: Reading) -> None:
        """`operators` are those that the package's schema files declare."""
        self.files = files
        self.operators = operators
        self._defined: dict[str, Entry] = {}
        self._namespaces: set[str] = set()
        self._followed: Counter[str | None] = Counter()
        self._lost_one = False

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        return {
            "torch.library.define": self._define,
            "torch.library.Library": self._library,
            **dict.fromkeys(_DECORATORS, self._custom_op),
        }

    def finished(self, reading: Reading, describer: Describer) -> Reading:
        declared = self.operators
        defined = {
            path: each for path, each in self._defined.items() if path not in declared.entries
        }
        rules = dict(reading.coverage.rules)
        modules = describer.program.modules
        if any(each.files.compiled for each in modules.values()) or self._may_define_others():
            # A package's own name is the usual namespace of its compiled ops.
            packages = (name for name in modules if "." not in name)
            unsure = set(map(schema_path, (*self._namespaces, *packages)))
            rules |= dict.fromkeys(sorted(unsure - declared.coverage.rules.keys()), False)
        return reading._replace(entries=reading.entries | defined, coverage=Coverage(rules))

    def _may_define_others(self) -> bool:
        """In a library that it loads, or in a function that was not followed."""
        return self._lost_one or any(
            any(each in source for each in _LOADING)
            or sum(map(source.count, _DEFINING)) > self._followed[path]
            for path, source in self.files.items()
            if b"torch" in source
        )

    def _library(
        self, _: Scope, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        namespace = _argument(arguments, keywords, 0, "ns")
        if namespace and _argument(arguments, keywords, 1, "kind") != "IMPL":
            self._namespaces.add(namespace)
        return Known(attributes={"define": Known(partial(self._define_in, namespace))})

    def _define_in(
        self,
        namespace: str | None,
        scope: Scope,
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
    ) -> Value:
        name, bracket, rest = (_argument(arguments, keywords, 0, "schema") or "").partition("(")
        name = name.strip()
        path = name if is_schema_path(name) else schema_path(namespace or "", name)
        self._record(path, bracket + rest, scope)
        return UNKNOWN

    def _define(
        self, scope: Scope, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        match arguments:
            case [Known(attributes={"define": Known(call)}), *rest] if call:
                return call(scope, rest, keywords)
        name = _argument(arguments, keywords, 0, "qualname")
        self._record(name, _argument(arguments, keywords, 1, "schema"), scope)
        return UNKNOWN

    def _custom_op(
        self, scope: Scope, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        name = _argument(arguments, keywords, 0, "name")

        def decorate(_: Scope, given: Sequence[Value], __: Mapping[str, Value]) -> Value:
            function = given[0] if given else None
            if keywords.get("schema") is not None:
                self._record(name, _argument((), keywords, 0, "schema"), scope)
            else:
                self._record(name, _inferred(function, keywords.get("mutates_args", [])), scope)
            return function

        return decorate(scope, arguments[1:], {}) if arguments[1:] else Known(decorate)

    def _record(self, path: str | None, schema: str | None, scope: Scope) -> None:
        namespace = namespace_of(path or "")
        if not (path and namespace and OP_NAME.fullmatch(path)):
            self._lost_one = True
            return
        signatures: tuple[Signature, ...] | None = None
        with suppress(SchemaError):
            signatures = (parse_schema(path + schema).signature,) if schema else None
        self._namespaces.add(namespace)
        self._followed[scope.module.file] += 1
        definition = Definition(OpKind.SCHEMA, path, scope.module.file, signatures)
        self._defined[path] = schema_entry(definition)


def _argument(
    arguments: Sequence[Value], keywords: Mapping[str, Value], index: int, name: str
) -> str | None:
    value = arguments[index] if index < len(arguments) else keywords.get(name)
    return value.text if isinstance(value, Prose) else value if isinstance(value, str) else None


def _inferred(function: Value, mutates: Value) -> str | None:
    if not (isinstance(function, Function) and function.signatures):
        return None
    names = [each for each in items(mutates) if isinstance(each, str)]
    if len(names) < len(items(mutates)):
        return None
    try:
        return inferred_schema(function.signatures[-1], None if mutates == "unknown" else names)
    except NotInferredError:
        return None
