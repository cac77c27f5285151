"""The names that importing torch-npu adds to PyTorch's modules and classes."""

import re
from collections.abc import Mapping, Sequence
from functools import partial, reduce

from catalog.model.ops.definition import Definition, Entry, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.paths import module_key
from ingest.readers.frameworks.pytorch.measured import names_in_any
from ingest.readers.python.describing.definitions import Describer
from ingest.readers.python.describing.entries import add_entry
from ingest.readers.python.linking.functions import without_self
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Binding,
    Class,
    Function,
    KnownCall,
    Module,
    Opaque,
    Value,
    attribute,
    final,
    items,
)

PACKAGE = "torch_npu"

_HOST = "torch"
# Where PyTorch's own names were not measured, these tell an addition from a replacement.
_OWN_WORD = re.compile(
    r"(?<![a-z])(npu|cann$)|hccl|byte_?mask|^(cast_weight|reinit_process_group)$", re.IGNORECASE
)
_PATCH_MODULES = re.compile(rf"{PACKAGE}\._init\.patches\.\w+_patches")
# What `generate_methods_for_privateuse1_backend` makes, by the keyword that asks for it.
_GENERATED = {
    "for_tensor": {"torch.Tensor.npu": OpKind.METHOD, "torch.Tensor.is_npu": OpKind.PROPERTY},
    "for_module": {"torch.nn.Module.npu": OpKind.METHOD},
}


class Additions:
    def __init__(self) -> None:
        self._generated: dict[str, Entry] = {}

    def known_calls(self, program: Program) -> Mapping[str, KnownCall]:
        return {
            "torch._register_device_module": partial(_register_device_module, program),
            "torch.utils.generate_methods_for_privateuse1_backend": self._generate_methods,
            "_apply_patches": partial(_apply_patches, program),
            "_apply_all_patches": partial(_apply_registered_patches, program),
            "_assign_attr": partial(_assign_by_path, program),
        }

    def entries(self, own: Mapping[str, Entry], describer: Describer) -> dict[str, Entry]:
        found = dict(self._generated)
        for path, patch in sorted(describer.program.patcher.foreign.items()):
            if not _is_new(path):
                continue
            value, public = final(patch), "._" not in path
            if isinstance(value, Module):
                found[module_key(path)] = Entry(own[module_key(value.name)].definition, public)
            elif isinstance(value, Function):
                found[path] = Entry(_function(path, value, describer), public)
            elif isinstance(value, Class) and describer.homes.bound(value):
                add_entry(found, path, describer.describe(value), public)
            elif public:
                found.setdefault(path, Entry(Definition(OpKind.NAME, path)))
        return found

    def rules(self, entries: Mapping[str, Entry]) -> dict[str, bool]:
        """Patches are made in too many ways for one that was not seen to be absent."""
        device = f"{_HOST}.npu"
        return {_HOST: False, device: module_key(device) in entries}

    def _generate_methods(
        self, scope: Scope, _: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        for keyword, members in _GENERATED.items():
            for path, kind in members.items() if keywords.get(keyword, True) is True else ():
                signatures = () if kind is OpKind.PROPERTY else None
                self._generated[path] = Entry(Definition(kind, path, scope.module.file, signatures))
        return UNKNOWN


def _is_new(path: str) -> bool:
    """Most patches only replace something of PyTorch's, which stays PyTorch's."""
    owner, _, name = path.rpartition(".")
    if path.partition(".")[0] != _HOST or name.startswith("__"):
        return False
    theirs = names_in_any().get(owner)
    return name not in theirs if theirs else _OWN_WORD.search(name) is not None


def _function(path: str, function: Function, describer: Describer) -> Definition:
    owner, _, name = path.rpartition(".")
    home = describer.homes.bound(function)
    definition = describer.function(function, home or path, None)
    if definition.deprecation and definition.kind is OpKind.TOMBSTONE:
        # One wrapper serves every operator, and puts its name into the message.
        message = (definition.deprecation.message or "").replace("{__name__}", name)
        own = f"{PACKAGE}.{name}"
        return definition.changed(deprecation=Deprecation(message, own if own in message else None))
    if not owner.rpartition(".")[2][:1].isupper() or function.binding is Binding.STATIC:
        return definition
    if function.binding is Binding.PROPERTY:
        return definition.changed(kind=OpKind.PROPERTY, defined_at=path, signatures=())
    signatures = definition.signatures and tuple(map(without_self, definition.signatures))
    return definition.changed(kind=OpKind.METHOD, defined_at=path, signatures=signatures)


def _reach(root: Value, path: str) -> Value:
    return reduce(attribute, filter(None, path.split(".")), root)


def _register_device_module(
    program: Program, scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]
) -> Value:
    if len(arguments) == 2:
        program.patcher.set_attribute(Opaque(_HOST), arguments[0], arguments[1], scope)
    return UNKNOWN


def _apply_patches(
    program: Program, scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]
) -> Value:
    """Each pair is a module of PyTorch's, and one whose `__all__` is copied into it."""
    for pair in items(arguments[0]) if arguments else ():
        match pair:
            case [str(target), Module() as source]:
                for name in source.listed()[0]:
                    owner = _reach(Opaque(_HOST), target)
                    program.patcher.set_attribute(owner, name, attribute(source, name), scope)
    return UNKNOWN


def _assign_by_path(
    program: Program, scope: Scope, arguments: Sequence[Value], _: Mapping[str, Value]
) -> Value:
    match arguments:
        case [target_root, str(target), source_root, str(source)]:
            owner, _dot, name = target.rpartition(".")
            value = _reach(source_root, source)
            program.patcher.set_attribute(_reach(target_root, owner), name, value, scope)
    return UNKNOWN


def _apply_registered_patches(program: Program, *_: object) -> Value:
    """It imports the modules of one folder, and calls the functions that they register."""
    for name, module in program.modules.items():
        if _PATCH_MODULES.fullmatch(name):
            for value in list(program.loaded(module).names.values()):
                if isinstance(value, Function) and any(
                    each.name == "register_patch" for each in value.summary.decorators
                ):
                    program.run_effects(value, [], {})
    return UNKNOWN
