"""Element types, and the combinations of them that a kernel takes."""

import re

from catalog.model.value import Value

_ALSO_WRITTEN = {
    "float32": ("float", "fp32", "f32"),
    "float16": ("half", "fp16", "f16"),
    "bfloat16": ("bf16",),
    "float64": ("double", "fp64", "f64"),
    "int64": ("long",),
    "int32": ("int",),
    "int16": ("short",),
    "bool": ("bool_", "boolean"),
    "complex32": ("chalf",),
    "complex64": ("cfloat",),
    "complex128": ("cdouble",),
}
_NAMES = {other: name for name, others in _ALSO_WRITTEN.items() for other in others}


class Dtypes(Value, frozen=True):
    """What a kernel takes on one chip."""

    parameters: tuple[str, ...]
    """The inputs, then the outputs."""
    combinations: tuple[tuple[str, ...], ...]
    """Sorted and each once, with a `dtype_name` for each parameter."""


def dtype_name(text: str) -> str:
    """As in PyTorch: `bfloat16` for `bf16`, `ge::DT_BF16` and `torch.bfloat16`."""
    last = text.strip().lower().rpartition(".")[2].rpartition(":")[2]
    plain = last.removeprefix("dt_").removeprefix("acl_")
    return _NAMES.get(plain, plain)


def is_dtype(text: str) -> bool:
    return bool(re.fullmatch(r"bool|(u?int|b?float|hifloat|complex)\d+\w*", dtype_name(text)))
