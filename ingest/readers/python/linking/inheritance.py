"""The order in which a class's ancestors are searched."""

from collections import Counter

from catalog.model.errors import BadInput
from ingest.readers.python.linking.values import Budget, Class, Opaque, final

MAX_ANCESTORS = 100

Ancestor = Class | str
"""A class that was not read is its dotted name, or `?`."""

_EMPTY_BASES = frozenset(
    {"builtins.object", "abc.ABC"}
    | {
        f"{module}.{name}"
        for module in ("typing", "typing_extensions")
        for name in ("Generic", "Protocol")
    }
)
_TYPING_ALIASES = {
    f"typing.{name}": f"builtins.{name.lower()}"
    for name in ("Dict", "FrozenSet", "List", "Set", "Tuple", "Type")
} | {
    f"typing.{name}": f"collections.abc.{name}"
    for name in (
        "Callable",
        "Collection",
        "Iterable",
        "Iterator",
        "Mapping",
        "MutableMapping",
        "Sequence",
        "Sized",
    )
}


class Hierarchy:
    def __init__(self) -> None:
        self._orders: dict[Class, list[Ancestor]] = {}
        self._visiting: set[Class] = set()
        self._budget = Budget()

    def bases(self, cls: Class) -> list[Ancestor]:
        """Those that add nothing, such as `object`, are left out."""
        found: list[Ancestor] = []
        for base in map(final, cls.bases):
            if isinstance(base, Class):
                found.append(base)
            elif not (isinstance(base, Opaque) and base.name):
                found.append("?")
            elif base.name not in _EMPTY_BASES:
                found.append(_TYPING_ALIASES.get(base.name, base.name))
        return found

    def order(self, cls: Class) -> list[Ancestor]:
        """The class itself, then its ancestors by the C3 rule."""
        if cls in self._orders:
            return self._orders[cls]
        self._visiting.add(cls)
        _check_size(cls, max(len(self._visiting), len(cls.bases)))
        bases = ["?" if each in self._visiting else each for each in self.bases(cls)]
        lines: list[list[Ancestor]] = [
            self.order(each) if isinstance(each, Class) else [each] for each in bases
        ]
        self._visiting.remove(cls)
        self._budget.spend(len(lines) * sum(map(len, lines)))
        order = self._orders[cls] = [cls, *(lines[0] if len(lines) == 1 else _merge(lines, bases))]
        _check_size(cls, len(order))
        return order


def _check_size(cls: Class, ancestors: int) -> None:
    if ancestors > MAX_ANCESTORS:
        raise BadInput(
            f"{cls.module.file}: {cls.summary.name} has more than {MAX_ANCESTORS} ancestors"
        )


def _merge(lines: list[list[Ancestor]], bases: list[Ancestor]) -> list[Ancestor]:
    """Where Python would find no consistent order, the leftmost class goes first."""
    merged = []
    lines = [line for line in (*lines, bases) if line]
    while lines:
        waiting = Counter(each for line in lines for each in line[1:])
        head = next((line[0] for line in lines if not waiting[line[0]]), lines[0][0])
        merged.append(head)
        lines = [rest for line in lines if (rest := [each for each in line if each != head])]
    return merged
