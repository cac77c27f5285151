"""PyTorch."""

import re
from collections.abc import Mapping
from typing import Any

from catalog.frameworks.framework import Framework, StubRules

DISPATCHER = "torch.ops"
_DEVICES = ("gcu", "hpu", "mlu", "musa", "npu", "sdaa", "xla")
_STUBS = StubRules(
    generated=re.compile(
        r"torch\.(?:_C\.(?:_VariableFunctions|_?TensorBase|_nn)|nn\.functional"
        r"|(linalg|special|fft))\.(\w+)"
    ),
    namespace="aten",
    # NumPy's names are taken too, and a schema's `self` is called `input`.
    synonyms={"axis": ("dim",), "keepdims": ("keepdim",), "x2": ("other",)}
    | dict.fromkeys(("x", "a", "x1", "input"), ("input", "self")),
    added=("out", "requires_grad"),
    by_hand=re.compile(
        r"aten::(to|new|set_|copy_|size|stride|contiguous|nonzero|range|arange|randint"
        r"|is_\w+_available|tensor|sparse_\w+"
        r"|(add|sub|addbmm|addcdiv|addcmul|addmm|addmv|addr|baddbmm|sspaddmm)_?)"
    ),
    by_hand_keywords=("tensor", "other", "async"),
)

FRAMEWORK = Framework(
    project="torch",
    package="torch",
    preferred=True,
    aliases={
        "F": "torch.nn.functional",
        "th": "torch",
        "dist": "torch.distributed",
        "aten": "torch.ops.aten",
    },
    namespaces=("aten", "prim", "prims", "quantized", "c10d", "_c10d_functional"),
    call_method="forward",
    callbacks=("backward",),
    dispatcher=DISPATCHER,
    stubs=_STUBS,
    tensor=("torch", "Tensor"),
    tensor_aliases=re.compile(r"torch\.(cuda\.)?(Bool|Byte|Char|Double|Float|Half|Int|Long)Tensor"),
    tensor_attributes=re.compile(
        r"torch\.Tensor\.(data|grad|real|imag|m?[TH])"
        r"|torch\.nn\.(Linear|Embedding|Conv\w+|\w+Norm\w*)\.(weight|bias)"
    ),
    plugins=("torch_npu", "torch_mlu", "torch_musa", "intel_extension_for_pytorch"),
    plugin_attributes=tuple(prefix + each for each in _DEVICES for prefix in ("", "is_", "_")),
    plugin_words=re.compile(r"(?i)(?<![a-z])(npu|[hl]ccl|cann|ascend)(?![a-z])"),
    local_versions=True,
    version_class=("torch_version.TorchVersion", "1.10"),
    also_called=("pytorch",),
)

_COMPOSITE_KEYS = frozenset(
    {
        "CompositeImplicitAutograd",
        "CompositeExplicitAutograd",
        "CompositeExplicitAutogradNonFunctional",
    }
)


def is_composite(attributes: Mapping[str, Any]) -> bool:
    """Whether a schema is written in terms of other ops, as is one with no dispatch keys."""
    keys = attributes.get("dispatch")
    return keys is not None and (not keys or not _COMPOSITE_KEYS.isdisjoint(keys))


def has_cpu_kernel(attributes: Mapping[str, Any]) -> bool:
    return "CPU" in attributes.get("dispatch", ())


def has_slow_path(schema: str) -> bool:
    """Whether it is a list op, which goes tensor by tensor where its kernel does not fit."""
    return schema.startswith("aten::_foreach_")
