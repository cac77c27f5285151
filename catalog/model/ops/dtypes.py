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
    # CANN's names for these leave out PyTorch's suffixes.
    "float8_e8m0": ("float8_e8m0fnu",),
    "float4_e2m1": ("float4_e2m1fn_x2", "float4_e2m1fn"),
    "float4_e1m2": ("float4_e1m2fn_x2", "float4_e1m2fn"),
}
_NAMES = {other: name for name, others in _ALSO_WRITTEN.items() for other in others}


class Dtypes(Value, frozen=True):
    """What a kernel takes on one chip."""

    parameters: tuple[str, ...]
    """The inputs, then the outputs."""
    combinations: tuple[tuple[str, ...], ...]
    """Sorted and each once, with a `dtype_name` for each parameter."""


class ParameterDtypes(Value, frozen=True):
    """What one parameter of an aclnn function takes on one chip. It refuses any other dtype."""

    parameter: str
    dtypes: tuple[str, ...]
    """Sorted."""
    unsure: tuple[str, ...] = ()
    """Those on which its sources disagree, or say something that was not understood."""
    output: bool = False
    checked: bool = False
    """Its code was followed to the list. Otherwise the list is that of its docs."""

    def takes(self, dtype: str) -> bool | None:
        return None if dtype in self.unsure else dtype in self.dtypes


def dtype_name(text: str) -> str:
    """As in PyTorch: `bfloat16` for `bf16`, `ge::DT_BF16` and `torch.bfloat16`."""
    last = text.strip().lower().rpartition(".")[2].rpartition(":")[2]
    plain = last.removeprefix("dt_").removeprefix("acl_")
    return _NAMES.get(plain, plain)


def is_floating(dtype: str) -> bool:
    return "float" in dtype


def is_dtype(text: str) -> bool:
    return bool(re.fullmatch(r"bool|(u?int|b?float|hifloat|complex)\d+\w*", dtype_name(text)))
