"""What checking knows of particular frameworks, beyond what the catalog records."""

import re

from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import schema_path

Names = tuple[str, ...]

DISPATCHER = ("torch", "ops")
TENSORS: dict[str, Names] = {
    "torch": ("torch", "Tensor"),
    "torch_npu": ("torch", "Tensor"),
    "mindspore": ("mindspore", "Tensor"),
}
"""By package, the class that its functions mean by `Tensor`."""
TENSOR_ALIAS = re.compile(r"torch\.(cuda\.)?(Bool|Byte|Char|Double|Float|Half|Int|Long)Tensor")
TENSOR_FACTORY = re.compile(
    r"mindspore\.(tensor|from_numpy|(ops|mint|numpy)\.("
    r"(zeros|ones|empty|full|rand|randn|randint)(_like)?|arange|eye|linspace|cat|concat|stack"
    r"|abs|add|sub|mul|div|exp|log|sqrt|matmul|reshape|transpose|cast|sum|mean|relu|softmax))"
)
"""Functions that return a tensor, and have no annotation to say so."""
TENSOR_ATTRIBUTE = re.compile(
    r"torch\.Tensor\.(data|grad|real|imag|m?[TH])"
    r"|torch\.nn\.(Linear|Embedding|Conv\w+|\w+Norm\w*)\.(weight|bias)"
)
"""Likewise, attributes that hold one."""
FLUENT = frozenset({"shard", "add_prim_attr", "set_device", "set_stage", "recompute"})
"""MindSpore's primitives return themselves from these, and are often built in one such chain."""

EXTENDS = {"torch_npu": "torch"}
"""Packages that add names to another when they are loaded."""
MOUNTS: dict[Names, Names] = {("torch", "npu"): ("torch_npu", "npu")}
PLUGINS = frozenset({"torch_npu", "torch_mlu", "torch_musa", "intel_extension_for_pytorch"})
"""Once one of these is imported, a name that PyTorch never had may be the plugin's."""
_DEVICES = ("gcu", "hpu", "mlu", "musa", "npu", "sdaa", "xla")
DEVICE_NAMES = frozenset(
    spelling for each in _DEVICES for spelling in (each, f"is_{each}", f"_{each}")
)
"""PyTorch lets the package of a device set these on its modules and classes."""
PLUGIN_WORD = re.compile(r"(?i)(?<![a-z])(npu|[hl]ccl|cann|ascend)(?![a-z])")
"""Marks a name that torch-npu sets while it runs, such as `Backend.HCCL`."""

BUILT_WITH_LOCAL_VERSION = frozenset({"torch"})
"""Their `__version__` may end in `+cpu` or `+cu121`, depending on where the wheel is from."""
COMPARES_AS_A_VERSION = {"torch": "1.10"}
"""From this release on, `__version__ >= "2.4"` compares versions rather than strings."""
OTHER_KEYWORDS = {
    "axis": ("dim",),
    "keepdims": ("keepdim",),
    **dict.fromkeys(("x", "a", "x1", "input"), ("input", "self")),
    "x2": ("other",),
}
"""PyTorch's compiled functions also take NumPy's names, and call a schema's `self` `input`."""
ADDED_KEYWORDS = ("out", "requires_grad")
"""What such a function takes beside the arguments of its schema."""
BOUND_BY_HAND = re.compile(
    r"aten::(to|new|set_|copy_|size|stride|contiguous|nonzero|range|arange|randint|is_\w+_available"
    r"|tensor|sparse_\w+"
    r"|(add|sub|addbmm|addcdiv|addcmul|addmm|addmv|addr|baddbmm|sspaddmm)_?)"
)
"""These also take arguments in orders that neither a stub nor a schema lists."""
_GENERATED = re.compile(
    r"torch\.(?:_C\.(?:_VariableFunctions|_?TensorBase|_nn)|nn\.functional|(linalg|special|fft))"
    r"\.(\w+)"
)


def schema_behind(definition: Definition) -> str | None:
    """The operator from which a compiled function is generated."""
    generated = _GENERATED.fullmatch(definition.defined_at)
    if generated and all(each.documented for each in definition.signatures or ()):
        return schema_path("aten", "_".join(filter(None, generated.groups())))
    return None
