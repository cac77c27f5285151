"""The one path at which each function, class, instance and variable counts as defined."""

from collections.abc import Mapping

from ingest.readers.python.linking.values import Class, Function, Instance, Module, Variable, final

Op = Function | Class | Instance | Variable


class Homes:
    """Normally that is where the `def` or `class` stands; but its name may be bound again."""

    def __init__(self, bindings: Mapping[Module, Mapping[str, Op]]) -> None:
        self._paths: dict[Op, str] = {}
        self.unbound: list[Class] = []
        """Classes that no name leads to, but that others inherit from."""
        self._taken: set[str] = set()
        elsewhere: dict[Op, tuple[bool, bool, bool, str]] = {}
        for module, ops in bindings.items():
            for name, op in ops.items():
                if op.module is module and name == _own_name(op):
                    self._paths[op] = f"{module.name}.{name}"
        for module, ops in bindings.items():
            for name, op in ops.items():
                if op not in self._paths:
                    path = f"{module.name}.{name}"
                    rank = (name in module.imported, op.module is not module, name[0] == "_", path)
                    elsewhere[op] = min(rank, elsewhere.get(op, rank))
        self._paths |= {op: rank[-1] for op, rank in elsewhere.items()}

    def of(self, op: Op) -> str:
        if op not in self._paths:
            self._paths[op] = self._place(op)
        return self._paths[op]

    def bound(self, op: Op) -> str | None:
        """None if no name leads to it."""
        if isinstance(op, Class) and op.outer:
            is_member = final(op.outer.names.get(op.summary.name)) is op
            return self.of(op) if is_member and self.bound(op.outer) else None
        path = self._paths.get(op)
        return None if path in self._taken else path

    def _place(self, op: Op) -> str:
        name = _own_name(op)
        if isinstance(op, Class) and op.outer and final(op.outer.names.get(name)) is op:
            return f"{self.of(op.outer)}.{name}"
        path = f"{op.module.name}._unbound_.{name}"
        while path in self._taken:
            path += "_"
        self._taken.add(path)
        if isinstance(op, Class):
            self.unbound.append(op)
        return path


def _own_name(op: Op) -> str:
    return op.name if isinstance(op, Instance | Variable) else op.summary.name
