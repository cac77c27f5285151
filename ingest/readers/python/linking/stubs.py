"""What a stub beside a source file adds: the names that the source leaves unclear."""

from collections.abc import Iterable

from ingest.readers.python.linking.values import (
    UNKNOWN,
    Class,
    Function,
    Module,
    Namespace,
    Opaque,
    Value,
    Variable,
    final,
)


class Stubs:
    def __init__(self) -> None:
        self._unbound: list[tuple[Module, str, Namespace]] = []
        self._described: dict[Variable | Function, Value] = {}

    def add(self, module: Module, declared: Namespace) -> None:
        for name, value in declared.names.items():
            if name not in module.names:
                self._unbound.append((module, name, declared))
                if not module.open:
                    module.possible.add(name)
                    continue
            own = module.names.get(name, UNKNOWN)
            if isinstance(value, Function | Class) and _is_unclear(own):
                self._replace(module, name, value)
            elif isinstance(value, Class) and isinstance(own, Class) and own.module is module:
                _describe_members(own, value)

    def finish(self, modules: Iterable[Module]) -> None:
        """Once it is known which modules are open, as a stub alone proves no name."""
        for module in modules if self._described else ():
            for name in module.imported.intersection(module.names):
                own = module.names[name]
                key = own if isinstance(own, Function) else module.variables.get(name)
                if key is not None and key in self._described:
                    module.names[name] = self._described[key]
                    module.computed.add(name)
        for module, name, declared in self._unbound:
            if not module.open or name in module.names or name[0] == "_":
                continue
            if name in module.removed or name in module.deprecated:
                continue
            value, variable = final(declared.names[name]), declared.variables.get(name)
            if isinstance(value, Function | Class):
                if value.module is module or value.module.is_stub:
                    module.names[name] = value
            elif not isinstance(value, Module) and not (variable and variable.module is not module):
                module.provided |= {name}

    def _replace(self, module: Module, name: str, value: Function | Class) -> None:
        own = module.names.get(name)
        key = own if isinstance(own, Function) else module.variables.get(name)
        if key is not None and key.module is module:
            self._described[key] = value
        module.names[name] = value
        module.imported.discard(name)


def _describe_members(cls: Class, declared: Class) -> None:
    for name, value in declared.names.items():
        own = final(cls.names.get(name))
        if isinstance(value, Function) and isinstance(own, Function) and _is_unclear(own):
            cls.names[name] = value


def _is_unclear(value: Value) -> bool:
    value = final(value)
    return isinstance(value, Opaque) or (isinstance(value, Function) and not value.signatures)
