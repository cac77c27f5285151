"""Op paths: `mindspore.ops.Ones`, `aten::add.Tensor`, `Abs`."""

from collections.abc import Iterator

_MODULE_SUFFIX = ".*"


def module_key(module: str) -> str:
    """Where a snapshot keeps a module, whose own name a function of its package may share."""
    return module + _MODULE_SUFFIX


def is_module_key(path: str) -> bool:
    return path.endswith(_MODULE_SUFFIX)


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
