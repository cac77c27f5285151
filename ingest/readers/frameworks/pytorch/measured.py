"""What importing PyTorch's releases showed."""

from collections.abc import Collection
from functools import cache

from catalog.model.ops.paths import schema_path, scopes
from ingest.readers.frameworks.compiled.measurements import Measured, Names, measurements_of

ATEN = "aten"


def names_in(release: str | None) -> Measured | None:
    return measurements_of(__package__).names_in(release) if release else None


@cache
def names_in_any() -> Names:
    return measurements_of(__package__).names_in_any()


def undeclared_operators(declared: Collection[str]) -> list[str]:
    """The scopes of the `aten::` ops that C++ registers without an entry in the YAML."""
    whole = {scope for path in declared for scope in scopes(path)}
    found = {schema_path(ATEN, name) for name in names_in_any()[schema_path(ATEN)]}
    widest = (
        next((each for each in [*scopes(path)][::-1] if each not in whole), None) for path in found
    )
    return sorted(set(filter(None, widest)))


def other_namespaces() -> list[str]:
    """Those that C++ registers ops in, of which no file speaks."""
    return sorted(map(schema_path, names_in_any()[schema_path("")]))
