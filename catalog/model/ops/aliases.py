"""The other ways in which people write a path."""

from catalog.model.ops.paths import schema_path

CUSTOMARY = {
    "F": ("torch.nn.functional", "mindspore.ops.functional"),
    "th": ("torch",),
    "dist": ("torch.distributed",),
    "ms": ("mindspore",),
    "P": ("mindspore.ops.operations",),
    "C": ("mindspore.ops.composite",),
    "mnp": ("mindspore.numpy",),
    "mstype": ("mindspore.common.dtype",),
    "ds": ("mindspore.dataset",),
    "aten": ("torch.ops.aten",),
}
"""The names under which the frameworks' own docs import their modules."""

_DISPATCHER = "torch.ops."


def meanings(name: str) -> list[str]:
    """What a name stands for if it begins with a customary alias or goes through `torch.ops`."""
    first, dot, rest = name.partition(".")
    paths = [module + dot + rest for module in CUSTOMARY.get(first, ()) if rest]
    if paths:
        return [dispatched(path) or path for path in paths]
    return [path] if (path := dispatched(name)) else []


def dispatched(path: str) -> str | None:
    """`aten::add.Tensor` for `torch.ops.aten.add.Tensor`. The overload `default` has no name."""
    namespace, _, op = path.removeprefix(_DISPATCHER).partition(".")
    if not (path.startswith(_DISPATCHER) and op):
        return None
    return schema_path(namespace, op.removesuffix(".default"))
