"""A few releases of small frameworks, laid out like the real ones."""

from tests.support.wheels import wheel_members, wheel_name, zipped

_PRIMITIVE = """
class Primitive:
    def __call__(self, *args): ...
    def shard(self, strategy): ...
"""
_CELL = """
class Cell:
    def __init__(self, auto_prefix=True): ...
    def __call__(self, *args, **kwargs): ...
    def construct(self, *args, **kwargs): ...
    def compile(self, x): ...
    @staticmethod
    def describe(x): ...

class Dense(Cell):
    def __init__(self, size, init={init}): ...
    def construct(self, x): ...

class Pair(tuple):
    def __new__(cls, first, second): ...
"""
_OPERATIONS = """
from mindspore.ops.primitive import Primitive

class Transpose(Primitive):
    def __init__(self): ...
    def __call__(self, input, {dims}): ...

class Add(Primitive):
    def __init__(self): ...
    def __call__(self, x, y): ...

class Conv(Primitive):
    def __init__(self):
        self.init_prim_io_names(inputs=["x", "w"], outputs=["y"])
"""
_OPS = """
from typing import overload
from . import operations
from .operations import *
from .norm import norm
from .functional_overload import empty_like

def add(x, y): ...

@overload
def where(condition): ...
@overload
def where(condition, x, y): ...
def where(*args): ...
"""
_OLD_OPS = """
def gone(x): ...
def pad(x, width, mode="zero"): ...
def softmax(x, axis=-1): ...
def relu(x): ...
"""
_NEW_OPS = """
def fresh(x): ...
def pad(x, width, value=0, mode="zero"): ...
def softmax(x, axis=None): ...
@deprecated("2.0")
def relu(x): ...
"""
_LONG = f"def train(model, {''.join(f'option_{n}=0, ' for n in range(40))}warmup_steps=0): ...\n"
_DOCUMENTED = '''
def empty_like(*args, **kwargs):
    """empty_like(input, *, dtype=None{more}) -> Tensor"""
'''


def _mindspore(*, new):
    return {
        "mindspore/__init__.py": "from . import nn, ops\n__version__ = '0'\nfloat32 = 32\n",
        "mindspore/nn.py": _CELL.format(init="None" if new else "'normal'"),
        "mindspore/ops/__init__.py": _OPS + (_NEW_OPS if new else _OLD_OPS) + _LONG,
        "mindspore/ops/primitive.py": _PRIMITIVE,
        "mindspore/ops/norm.py": "def norm(x): ...\n",
        "mindspore/ops/operations.py": _OPERATIONS.format(dims="dims" if new else "input_perm"),
        "mindspore/ops/functional_overload.py": _DOCUMENTED.format(
            more=", pin_memory=False" if new else ""
        ),
        f"mindspore/{'graph' if new else 'api'}.py": "def jit(function): ...\n",
    }


_ATEN = """
- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  autogen: add.out
- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
- func: relu(Tensor self) -> Tensor
- func: zeros(SymInt[] size, *, ScalarType? dtype=None) -> Tensor
- func: ones(SymInt[] size) -> Tensor
- func: any.dim(Tensor self, int dim) -> Tensor
"""
_OLD_ATEN = """
- func: zeros.names(int[] size, *, Dimname[]? names) -> Tensor
"""
_NEW_ATEN = """
- func: any.dims(Tensor self, int[] dim) -> Tensor
- func: rms_norm(Tensor input, int[] shape) -> Tensor
- func: relu.dim(Tensor self, int dim) -> Tensor
"""
_NPU = """
custom:
  - func: npu_gelu(Tensor input) -> Tensor
supported:
  - relu
symint: []
"""


_TORCH_NPU = """
import torch
from . import npu

def is_hccl_available(): ...

torch._register_device_module("npu", npu)
torch.nn.is_hccl_available = is_hccl_available
"""
_TORCH = """
from torch._C import _VariableFunctions
from torch._C._VariableFunctions import any, ones, zeros
from torch._ops import ops
from torch._tensor import Tensor
from . import nn

__version__ = "0"
def relu(input): ...
"""
_TENSOR = """
class Tensor:
    def abs(self) -> "Tensor": ...
    def chunk(self, chunks) -> "tuple[Tensor, ...]": ...
    def tolist(self) -> list: ...
"""
_OLD_TENSOR = """
    def rename(self, name): ...
    @property
    def names(self): ...
"""
_FUNCTIONS = """
def zeros(size: _size, *, names=None) -> Tensor: ...
def any(input: Tensor, dim: {dim}) -> Tensor: ...
def ones(*size: _int) -> Tensor: ...
"""
_NN = """
import enum
from torch._tensor import Tensor

class Module:
    def __getattr__(self, name): ...
    def eval(self) -> Self: ...
    def {method}(self): ...

class Linear(Module):
    def __init__(self, size): ...

class Parameter:
    def __new__(cls, data): ...
    def __init__(self, data): ...

class Backend(enum.Enum):
    MATH = 0
    {member} = 1

{constant} = 1
"""
_OLD_NN = """
def symeig(x): ...
def scale(x, factor=1, legacy=None): ...
def clip(x): ...
"""
_NEW_NN = '''
import warnings

def symeig(x):
    raise RuntimeError("This function was deprecated and is now removed.")

def scale(x, factor=1, legacy=None):
    """Scales.

    Args:
        factor (int): By how much.
        legacy (bool): Deprecated.
    """

@deprecated("`torch.nn.clip` is deprecated. Please use `torch.nn.scale` instead.")
def clip(x): ...
'''


def _torch(*, new):
    age = "new" if new else "old"
    names = {"method": f"{age}_method", "member": age.upper(), "constant": f"{age.upper()}_LIMIT"}
    return {
        "torch/__init__.py": _TORCH,
        "torch/_ops.py": "class _Ops:\n    def __getattr__(self, name): ...\nops = _Ops()\n",
        "torch/_tensor.py": _TENSOR + ("" if new else _OLD_TENSOR),
        "torch/_C/__init__.pyi": "",
        "torch/_C/_VariableFunctions.pyi": _FUNCTIONS.format(dim="_int | _size" if new else "_int"),
        "torch/nn.py": _NN.format(**names) + (_NEW_NN if new else _OLD_NN),
        "torch/utils/__init__.py": "",
        f"torch/utils/{age}.py": "",
        "torchgen/packaged/ATen/native/native_functions.yaml": (
            _ATEN + (_NEW_ATEN if new else _OLD_ATEN)
        ),
    }


REQUIRES = {("torch-npu", "2.5"): ["torch==2.5"]}
WHEELS = {
    ("mindspore", "1.0"): _mindspore(new=False),
    ("mindspore", "1.5"): {**_mindspore(new=False), "mindspore/mint.py": "def abs(x): ...\n"},
    ("mindspore", "2.0"): {**_mindspore(new=True), "mindspore/mint.py": "def abs(x): ...\n"},
    ("mindspore", "3.0"): {**_mindspore(new=True), "mindspore/mint.py": "def abs(x:\n"},
    ("torch", "2.0"): _torch(new=False),
    ("torch", "2.5"): _torch(new=True),
    ("torch-npu", "2.5"): {
        "torch_npu/__init__.py": _TORCH_NPU,
        "torch_npu/npu.py": "def synchronize(device=None): ...\n",
        "torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml": _NPU,
    },
}


def wheel_requiring(requirements, folder, project, version, files):
    members = wheel_members(project, version, files)
    metadata = next(path for path in members if path.endswith("/METADATA"))
    members[metadata] += "".join(f"Requires-Dist: {each}\n" for each in requirements).encode()
    path = folder / wheel_name(project, version)
    path.write_bytes(zipped(members))
    return path
