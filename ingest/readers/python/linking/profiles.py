"""What is particular to a framework."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from catalog.model.ops.signature import Signature, SignatureRole
from ingest.readers.python.linking import compiled
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Module,
    Namespace,
    Pending,
    Value,
    settled,
)
from ingest.readers.python.summary import Docstring, FunctionSummary

KnownCall = Callable[[Scope, Sequence[Value], Mapping[str, Value]], Value]

_GENERATED = r".*_pb2(_grpc)?|.*\.(_?vendor(ed)?|third_party)"


@dataclass(frozen=True)
class Profile:
    internal: str = _GENERATED
    """Matches modules that are not for users, nor is anything below them."""
    calls: Mapping[str, KnownCall] = field(default_factory=dict)
    """Functions, by name, whose result or effect is known."""
    documented_signatures: bool = False
    """A docstring gives the overloads of a function that takes anything."""
    primitives: bool = False
    """It has MindSpore's primitives and `Supported Platforms`."""
    partial_stubs: tuple[str, ...] = ()
    """Packages whose stubs leave out some of what the compiled code has."""
    complete: Callable[[Mapping[str, Module]], None] | None = None
    """Adds what is known of the compiled code."""

    def has_partial_stub(self, module: Module) -> bool:
        return module.is_stub and any(
            f"{module.name}.".startswith(f"{package}.") for package in self.partial_stubs
        )

    def is_internal(self, module: str) -> bool:
        return re.match(rf"(?:{self.internal})(?:\.|$)", module) is not None


def _compiled_function(scope: Scope, name: str, docstring: Value) -> Function:
    facts = docstring if isinstance(docstring, Docstring) else Docstring()
    summary = FunctionSummary(name, Signature(SignatureRole.CALL, ()), docstring=facts)
    return Function(scope.module, summary, None)


def _attach_docstr(scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]) -> Value:
    """`attach_docstr("to", ...)` is all that shows of a compiled method of MindSpore's Tensor."""
    match scope.look_up("Tensor"), arguments:
        case Class() as tensor, [str(name), docstring]:
            tensor.names.setdefault(name, _compiled_function(scope, name, docstring))
    return UNKNOWN


def _add_docstr(scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]) -> Value:
    """It returns its first argument, a compiled function that may have no stub."""
    if len(arguments) != 2:
        return UNKNOWN
    target = settled(arguments[0])
    if isinstance(target, Pending) and isinstance(target.owner, Namespace):
        target.owner.possible.add(target.name)
    return target if isinstance(target, Function) else _compiled_function(scope, "", arguments[1])


def _boolean_dispatch(scope: Scope, _: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """It picks between two functions that take the same arguments."""
    chosen = keywords.get("if_false")
    if not isinstance(chosen, Function):
        return UNKNOWN
    signatures = chosen.signatures and tuple(
        each.changed(returns=None) for each in chosen.signatures
    )
    return replace(chosen, summary=chosen.summary._replace(name=""), signatures=signatures)


_TORCH = Profile(
    internal=_GENERATED + r"|torchgen|caffe2|torch\.(include|share|bin|lib|test)",
    calls={
        "_add_docstr": _add_docstr,
        "add_docstr": _add_docstr,
        "boolean_dispatch": _boolean_dispatch,
    },
    documented_signatures=True,
    partial_stubs=("torch._C",),
    complete=compiled.complete_torch,
)
_PROFILES = {
    "mindspore": Profile(
        internal=_GENERATED + r"|akg|mindspore\.(ops_generate|include|lib)",
        calls={"attach_docstr": _attach_docstr},
        documented_signatures=True,
        primitives=True,
        complete=compiled.complete_mindspore,
    ),
    "torch": _TORCH,
    "torch-npu": replace(
        _TORCH,
        internal=_GENERATED + r"|torchnpugen|torch_npu\.(include|csrc|lib|dynamo\.torchair\.\w+)",
        partial_stubs=("torch_npu._C",),
    ),
}


def profile_of(project: str) -> Profile:
    return _PROFILES.get(project, Profile())
