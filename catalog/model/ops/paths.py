"""Op paths: `mindspore.ops.Ones`, `aten::add.Tensor`, `Abs`."""

from collections.abc import Iterator

LONGEST_NAME = 500
"""For a path, project or release: PostgreSQL cannot index text of any length."""

_MODULE_SUFFIX = ".*"


def module_key(module: str) -> str:
    """Where a snapshot keeps a module, whose own name a function of its package may share."""
    return module + _MODULE_SUFFIX


def is_module_key(path: str) -> bool:
    return path.endswith(_MODULE_SUFFIX)


def written_path(stored_at: str) -> str:
    """The path that people write: for a module, its name rather than its key."""
    return stored_at.removesuffix(_MODULE_SUFFIX)


def is_schema_path(path: str) -> bool:
    return "::" in path


def schema_path(namespace: str, name: str = "") -> str:
    """`aten::add.Tensor`; with no name, the scope that is the whole namespace."""
    return f"{namespace}::{name}"


def namespace_of(path: str) -> str | None:
    """`aten` of `aten::add.Tensor`."""
    return path.partition("::")[0] if is_schema_path(path) else None


def is_namespace(scope: str) -> bool:
    return scope.endswith("::")


def parent(path: str) -> str:
    """The module or class of a Python path. Empty for a schema, which is nobody's member."""
    return "" if is_schema_path(path) else path.rpartition(".")[0]


def container(path: str) -> str:
    """The module, class or namespace of a path, with its separator: `aten::`, `torch.nn.`."""
    before, separator, _ = path.rpartition("::" if is_schema_path(path) else ".")
    return before + separator


def parts(path: str) -> list[str]:
    return path.replace("::", ".").split(".")


def without_overload(path: str) -> str:
    namespace, separator, name = path.partition("::")
    return namespace + separator + name.partition(".")[0] if separator else path


def short_name(path: str) -> str:
    """`Ones` of `mindspore.ops.Ones`; `add` of `aten::add.Tensor`."""
    if "::" in path:
        return path.partition("::")[2].partition(".")[0]
    return path.rpartition(".")[2]


def folded(name: str) -> str:
    """The same for `EmptyLike` and `empty_like`."""
    return name.replace("_", "").lower()


def scopes(path: str) -> Iterator[str]:
    """The path, then all that contains it: `aten::add.Tensor`, `aten::add`, `aten::`, ``."""
    while path:
        yield path
        namespace, separator, name = path.partition("::")
        path = namespace + separator if name and "." not in name else path.rpartition(".")[0]
    yield ""


def ends_in(path: str, name: str) -> bool:
    """Whether `name` is whole parts at the end of `path`, with or without its overload."""
    if path == name:
        return True
    if "::" not in path:
        return path.endswith("." + name)
    bare = without_overload(path)
    return name in (bare, path.partition("::")[2], bare.partition("::")[2])
