"""torch-npu's Python API: its operators as functions, and what it does to `torch` on import."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from catalog.model.ops.definition import Definition, Entry
from catalog.model.ops.paths import namespace_of, schema_path, short_name, without_overload
from catalog.model.releases.coverage import Coverage
from ingest.readers.frameworks.pytorch.library import LibraryProfile
from ingest.readers.frameworks.torch_npu.additions import PACKAGE, Additions
from ingest.readers.frameworks.torch_npu.sections import NAMESPACE
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    KnownCall,
    Value,
    attribute,
    dotted_name,
    final,
)
from ingest.readers.reader import PackageFiles, Reading

_OPERATORS = f"torch.ops.{NAMESPACE}"
_COMPILED_NAMESPACES = ("atb",)
_DTYPE_CLASS = f"{PACKAGE}._C._cd.DType"
# CANN's data types. Only compiled code says which of them a release has.
_DTYPES = """
    bfloat16 bool complex32 complex64 complex128 float4_e1m2 float4_e1m2fn_x2 float4_e2m1
    float4_e2m1fn_x2 float6_e2m3 float6_e3m2 float8_e4m3fn float8_e5m2 float8_e8m0 float8_e8m0fnu
    float16 float32 float64 hifloat8 int4 int8 int16 int32 int64 string uint1 uint8 uint16 uint32
    uint64
"""
# Compiled code adds these to `torch_npu.npu`.
_TENSOR_TYPES = "BFloat16 Bool Byte Char Double Float Half Int Long Short"
_DTYPE_MENTION = re.compile(rb"torch_npu\.((?:b|hi)?float\d\w*+|u?int\d++)")


class TorchNpuProfile(LibraryProfile):
    internal = (
        LibraryProfile.internal
        + r"|torchnpugen|torch_npu\.(include|csrc|lib|dynamo\.torchair\.\w+)"
    )
    documented_signatures = True

    def __init__(self, files: PackageFiles, operators: Reading) -> None:
        super().__init__(files, operators)
        self._additions = Additions()
        self._has_dtypes = False
        self._overloads: dict[str, list[Definition]] = {}
        for path, (definition, _) in sorted(operators.entries.items()):
            if namespace_of(path) == NAMESPACE:
                self._overloads.setdefault(short_name(path), []).append(definition)

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        return {
            **super().known_calls(program),
            **self._additions.known_calls(program),
            "builtins.dir": partial(self._dir, program),
            "_export_lazy_python_apis": partial(_export_lazily, program),
        }

    def complete(self, program: Program) -> None:
        top = program.modules.get(PACKAGE)
        if top is None:
            return
        if isinstance(listed := top.names.get("__all__"), list):
            listed.append(UNKNOWN)  # It has only the documented operators; people use the rest too.
        if device := program.modules.get(f"{PACKAGE}.npu"):
            device.possible.update(f"{each}Tensor" for each in _TENSOR_TYPES.split())
        if self._has_dtypes:
            mentioned = (
                each for source in self.files.values() for each in _DTYPE_MENTION.findall(source)
            )
            top.possible.update(_DTYPES.split(), map(bytes.decode, mentioned))

    def finished(self, reading: Reading, describer: Describer) -> Reading:
        reading = super().finished(reading, describer)
        entries = reading.entries | self._additions.entries(reading.entries, describer)
        functions = {name: _as_function(each) for name, each in self._overloads.items()}
        for module in describer.program.modules.values():
            for name, value in module.names.items():
                namespace, _, op = dotted_name(final(value)).rpartition(".")
                path = f"{module.name}.{name}"
                if namespace == _OPERATORS and op in functions and path in entries:
                    entries[path] = Entry(functions[op], entries[path].public)
        unseen = dict.fromkeys(map(schema_path, _COMPILED_NAMESPACES), False)
        rules = {**reading.coverage.rules, **unseen, **self._additions.rules(entries)}
        return reading._replace(entries=entries, coverage=Coverage(rules))

    def _dir(
        self, program: Program, scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]
    ) -> Value:
        """The package exports all that `dir` finds in two compiled objects."""
        subject = dotted_name(arguments[0]) if arguments else ""
        if subject == _OPERATORS and self.operators.coverage.covers(schema_path(NAMESPACE)):
            return list(self._overloads)
        if subject == _DTYPE_CLASS:
            self._has_dtypes = True
            return ["__doc__"]
        return program.call_library("dir", list(arguments), scope)


def _as_function(overloads: Sequence[Definition]) -> Definition:
    """`torch_npu.npu_max` takes what any overload of `npu::npu_max` takes."""
    first, *others = overloads
    if not others:
        return first
    signatures = tuple(each for op in overloads for each in op.signatures or ())
    return first.changed(
        defined_at=without_overload(first.defined_at),
        signatures=signatures or None,
        attributes=None,
    )


def _export_lazily(program: Program, scope: Scope, *_: object) -> Value:
    """It gives the package a `__getattr__` that imports what a table names."""
    top, table = program.modules.get(PACKAGE), scope.look_up("_LAZY_PYTHON_SYMBOLS")
    if top is None:
        return UNKNOWN
    for name, place in table.items() if isinstance(table, dict) else [(None, None)]:
        match place:
            case [str(module), str(member)] if name and module in program.modules:
                top.names[name] = attribute(program.modules[module], member)
            case _:
                top.open = True
    return UNKNOWN
