"""A module that puts another object in its own place in `sys.modules`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ingest.readers.python.linking.functions import bound
from ingest.readers.python.linking.inheritance import Hierarchy
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Binding,
    Class,
    Function,
    Members,
    Module,
    Value,
    Variable,
    settled,
)

_EMPTY_BASES = frozenset({"types.ModuleType"})


class Replacement(NamedTuple):
    """`maker(*arguments, **keywords)` or, with no arguments known, the object itself."""

    maker: Value
    arguments: Sequence[Value] | None
    keywords: Mapping[str, Value]
    is_certain: bool

    def may_keep_names(self, module: Module) -> bool:
        """Return whether the module's own names may still be reached."""
        given = (*(self.arguments or ()), *self.keywords.values())
        if not self.is_certain or any(
            each is module or isinstance(each, Members) for each in given
        ):
            return True
        if self.arguments is None:
            return not isinstance(self.maker, Module)
        return isinstance(self.maker, Function)


def hide_own_names(module: Module) -> None:
    """Leave them to the module's own functions. What was set on the replacement stays."""
    kept = module.attached or set()
    module.hidden = {name: value for name, value in module.names.items() if name not in kept}
    for name, value in module.hidden.items():
        if value is not module.submodules.get(name):
            del module.names[name]
            module.variables.pop(name, None)
            module.imported.discard(name)
    module.possible &= kept


def adopt_members(module: Module, cls: Class) -> None:
    """Give a module the members of the class of the object that stands in for it."""
    for ancestor in Hierarchy().order(cls):
        if not isinstance(ancestor, Class):
            module.open |= ancestor not in _EMPTY_BASES
            continue
        module.open |= ancestor.open
        module.possible |= ancestor.possible.union(ancestor.summary.instance_attributes)
        for name, value in ancestor.names.items():
            if name.startswith("_"):
                module.possible.add(name)
            elif name not in module.names:
                _adopt(module, name, settled(value))


def _adopt(module: Module, name: str, value: Value) -> None:
    if isinstance(value, Function) and value.binding is not Binding.PROPERTY:
        module.names[name] = value if value.binding is Binding.STATIC else bound(value)
    elif isinstance(value, Class | Module):
        module.names[name] = value
    else:
        module.names[name] = UNKNOWN
        module.variables[name] = Variable(module, module, name)
