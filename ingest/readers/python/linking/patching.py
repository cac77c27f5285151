"""Binding a name in another module or class: `owner.name = value`, and its other spellings."""

from collections.abc import Mapping

from ingest.readers.python.linking.lazy.replacing import adopt_members
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    Class,
    Function,
    Instance,
    Members,
    Module,
    Namespace,
    Opaque,
    Pending,
    Stage,
    Value,
    Variable,
    is_placeholder,
)

_DESCRIPTIVE = frozenset({"__module__", "__doc__", "__name__", "__qualname__"})


class Patcher:
    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._modules = modules
        self.foreign: dict[str, Value] = {}
        """By path: what importing the package binds in other distributions."""

    def set_attribute(
        self, owner: "Value | Namespace", name: Value, value: Value, scope: Scope
    ) -> None:
        if isinstance(owner, Opaque) and owner.name and isinstance(name, str):
            package = self._modules[scope.module.name.partition(".")[0]]
            if name.isidentifier() and package.stage is Stage.RUNNING:
                self.foreign[f"{owner.name}.{name}"] = value
        elif not isinstance(owner, Namespace) or (name == "__all__" and type(value) is Pending):
            return
        elif name == "__class__" and isinstance(owner, Module) and isinstance(value, Class):
            owner.stand_in = value
            adopt_members(owner, value)
        elif not isinstance(name, str) or name == "__class__":
            owner.open = True
        elif name.isidentifier() and name not in _DESCRIPTIVE:
            self._bind(owner, name, value, scope)

    def set_item(self, container: Value, key: Value, value: Value, scope: Scope) -> None:
        if isinstance(container, Members):
            self.set_attribute(container.of, key, value, scope)
        elif isinstance(container, dict):
            container[key if isinstance(key, str) else None] = value
        elif is_module_table(container) and isinstance(key, str):
            parent, _, name = key.rpartition(".")
            if key in self._modules:
                self._modules[key].open |= value is not self._modules[key]
                if isinstance(value, Instance) and isinstance(value.of, Class):
                    adopt_members(self._modules[key], value.of)
            elif parent in self._modules and name.isidentifier():
                self._modules[parent].names.setdefault(name, value)

    def _bind(self, owner: Namespace, name: str, value: Value, scope: Scope) -> None:
        if isinstance(owner, Module) and owner.attached is not None:
            owner.attached.add(name)
        home = owner.module if isinstance(owner, Class) else owner
        if isinstance(home, Module) and not self._is_being_imported(home):
            # The patch applies only for those who import the module that makes it.
            if name not in owner.names:
                owner.possible.add(name)
            return
        earlier = owner.names.get(name)
        # Replacing a definition by something unknown is nearly always wrapping it.
        if isinstance(earlier, Function | Class) and (
            not isinstance(value, Function | Class) or (scope.conditional and is_placeholder(value))
        ):
            return
        owner.names[name] = value
        if variable := owner.variables.get(name):
            owner.variables[name] = variable.unsettled(owner)
        elif isinstance(home, Module) and type(value) is not Pending and not scope.undecided:
            owner.variables[name] = Variable(home, owner, name)

    def _is_being_imported(self, module: Module) -> bool:
        """It, or a package that it lies in."""
        name = module.name
        while name:
            if self._modules[name].stage is Stage.RUNNING:
                return True
            name = name.rpartition(".")[0]
        return False


def is_module_table(value: Value) -> bool:
    return isinstance(value, Opaque) and value.name == "sys.modules"
