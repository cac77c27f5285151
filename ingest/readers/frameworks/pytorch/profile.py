"""PyTorch's Python API: functions that stubs, schemas and docstrings describe between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.releases.coverage import Coverage
from ingest.readers.frameworks.compiled import closing
from ingest.readers.frameworks.pytorch import measured, wrappers
from ingest.readers.frameworks.pytorch.bindings import Bindings
from ingest.readers.frameworks.pytorch.library import LibraryProfile
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.linking.functions import compiled_function
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    KnownCall,
    Namespace,
    Pending,
    Value,
    dotted_name,
    final,
    settled,
)
from ingest.readers.python.parsing.statements import NoteTaker
from ingest.readers.python.summary import Prose
from ingest.readers.reader import PackageFiles, Reading

_FILLED_MODULES = ("torch", "torch.cuda", "torch.cuda.sparse", "torch.sparse")
"""Written in Python, but compiled code adds to them."""
_FUNCTIONS = "torch._C._VariableFunctions"
_BOUND_MODULES = frozenset(
    f"torch._C._{name}" for name in ("nn", "fft", "linalg", "special", "sparse", "nested")
)
"""The others that hold a function for each of their schemas."""
_TENSOR_BASES = ("TensorBase", "_TensorBase")
# These are there once torch-npu is imported, so PyTorch cannot say that they are absent.
_LEFT_TO_BACKENDS = {
    "torch": {"npu"},
    "torch._tensor.Tensor": {"npu", "is_npu"},
    "torch.nn.modules.module.Module": {"npu"},
}


class _Bound(NamedTuple):
    """A compiled function's notes: the name of the schemas that it was made from."""

    name: str


class TorchProfile(LibraryProfile):
    internal = LibraryProfile.internal + r"|torchgen|caffe2|torch\.(include|share|bin|lib|test)"
    documented_signatures = True

    def __init__(self, files: PackageFiles, operators: Reading) -> None:
        super().__init__(files, operators)
        self._bindings = Bindings(operators.entries)
        self._warnings: tuple[str, ...] = ()
        self._method_docstrings: dict[str, str] = {}

    def note_taker(self) -> NoteTaker:
        return wrappers.take_notes

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        return {
            **super().known_calls(program),
            **dict.fromkeys(("_add_docstr", "add_docstr"), self._add_docstr),
            "add_docstr_all": self._add_docstr_all,
            "boolean_dispatch": _boolean_dispatch,
        }

    def complete(self, program: Program) -> None:
        release = closing.release_of(program, "torch")
        names = measured.names_in(release)
        for module in filter(None, map(program.modules.get, _FILLED_MODULES)):
            if names:
                closing.close_module(module, names)
            else:
                module.open = True
        if names:
            closing.close_classes(program, names)
        else:
            self._warnings = closing.unmeasured(release, "torch or torch.Tensor")
        for cls in program.classes:
            cls.possible |= _LEFT_TO_BACKENDS.get(dotted_name(cls), set())
            if _is_tensor_base(dotted_name(cls)):
                self._document_methods(cls)
        if top := program.modules.get("torch"):
            top.possible |= _LEFT_TO_BACKENDS["torch"]

    def amended(
        self,
        definition: Definition,
        op: Function | Class,
        owner: Class | None,
        describer: Describer,
    ) -> Definition:
        if isinstance(op, Class) and op.module.name.startswith(wrappers.LAYER_MODULES):
            order = [each for each in describer.hierarchy.order(op) if isinstance(each, Class)]
            calls = self._layer_calls(order, wrappers.LAYER_METHOD, frozenset())
            return definition.changed(calls=tuple(sorted(calls)) or None)
        if not isinstance(op, Function) or definition.kind is OpKind.PROPERTY:
            return definition
        notes = op.summary.notes
        is_wrapper = not owner and op.module.name in wrappers.WRAPPING_MODULES
        if isinstance(notes, wrappers.Wrapped) and is_wrapper:
            calls = {each for one in notes.callees for each in self._bindings.calls(*one) or ()}
            return definition.changed(calls=tuple(sorted(calls)) or None)
        name, variant = op.summary.name, "function"
        if isinstance(notes, _Bound):
            name = notes.name
        elif not op.module.is_stub:
            return definition
        elif owner and _is_tensor_base(dotted_name(owner)):
            variant = "method"
        elif owner or op.module.name not in {_FUNCTIONS, *_BOUND_MODULES}:
            return definition
        return definition.changed(calls=self._bindings.calls(name, variant))

    def _layer_calls(self, order: Sequence[Class], name: str, seen: frozenset[str]) -> set[str]:
        """Return what one of a layer's methods calls, through the layer's other methods."""
        method = next((final(each.names[name]) for each in order if name in each.names), None)
        notes = method.summary.notes if isinstance(method, Function) else None
        calls: set[str] = set()
        for callee, variant in notes.callees if isinstance(notes, wrappers.Wrapped) else ():
            if variant == wrappers.FUNCTIONAL:
                calls.add(f"{variant}.{callee}")
            elif variant != wrappers.OWN_METHOD:
                calls.update(self._bindings.calls(callee, variant) or ())
            elif callee not in seen:
                calls |= self._layer_calls(order, callee, seen | {callee})
        return calls

    def finished(self, reading: Reading, describer: Describer) -> Reading:
        reading = super().finished(reading, describer)
        rules = {**reading.coverage.rules, **dict.fromkeys(measured.other_namespaces(), False)}
        return reading._replace(
            coverage=Coverage(rules), warnings=reading.warnings + self._warnings
        )

    def _add_docstr(
        self, scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]
    ) -> Value:
        """It returns its first argument, a compiled function that may have no stub."""
        if len(arguments) != 2:
            return UNKNOWN
        target, docstring = settled(arguments[0]), _text(arguments[1])
        if isinstance(target, Function):
            target.attached_docstring = docstring
            return target
        if isinstance(target, Pending) and isinstance(target.owner, Namespace):
            target.owner.possible.add(target.name)
        function = compiled_function(scope.module, "", docstring)
        module, _dot, name = dotted_name(target).rpartition(".")
        if module in _BOUND_MODULES and (signatures := self._bindings.signatures(name)):
            summary = function.summary._replace(notes=_Bound(name))
            return replace(function, summary=summary, signatures=signatures, is_declared=True)
        return function

    def _add_docstr_all(
        self, _: Scope, arguments: Sequence[Value], __: Mapping[str, Value]
    ) -> Value:
        match arguments:
            case [str(method), docstring]:
                self._method_docstrings[method] = _text(docstring)
        return UNKNOWN

    def _document_methods(self, cls: Class) -> None:
        for name, docstring in self._method_docstrings.items():
            if isinstance(method := final(cls.names.get(name)), Function):
                method.attached_docstring = docstring


def _is_tensor_base(path: str) -> bool:
    return path.removeprefix("torch._C.") in _TENSOR_BASES


def _text(docstring: Value) -> str:
    return docstring.text if isinstance(docstring, Prose) else ""


def _boolean_dispatch(scope: Scope, _: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """It picks between two functions that take the same arguments."""
    chosen = keywords.get("if_false")
    if not isinstance(chosen, Function):
        return UNKNOWN
    signatures = chosen.signatures and tuple(
        each.changed(returns=None) for each in chosen.signatures
    )
    return replace(chosen, summary=chosen.summary._replace(name=""), signatures=signatures)
