"""A few releases of small frameworks, laid out like the real ones."""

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
_DOCUMENTED = '''
def empty_like(*args, **kwargs):
    """empty_like(input, *, dtype=None{more}) -> Tensor"""
'''


def _mindspore(*, new):
    return {
        "mindspore/__init__.py": "from . import nn, ops\n__version__ = '0'\nfloat32 = 32\n",
        "mindspore/nn.py": _CELL.format(init="None" if new else "'normal'"),
        "mindspore/ops/__init__.py": _OPS + (_NEW_OPS if new else _OLD_OPS),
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
"""
_NEW_ATEN = """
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


def _torch(schemas):
    return {
        "torch/__init__.py": "def relu(input): ...\n",
        "torchgen/packaged/ATen/native/native_functions.yaml": schemas,
    }


WHEELS = {
    ("mindspore", "1.0"): _mindspore(new=False),
    ("mindspore", "1.5"): {**_mindspore(new=False), "mindspore/mint.py": "def abs(x): ...\n"},
    ("mindspore", "2.0"): {**_mindspore(new=True), "mindspore/mint.py": "def abs(x): ...\n"},
    ("mindspore", "3.0"): {**_mindspore(new=True), "mindspore/mint.py": "def abs(x:\n"},
    ("torch", "2.0"): _torch(_ATEN),
    ("torch", "2.5"): _torch(_ATEN + _NEW_ATEN),
    ("torch-npu", "2.5"): {
        "torch_npu/__init__.py": "from . import npu\n",
        "torch_npu/npu.py": "def synchronize(device=None): ...\n",
        "torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml": _NPU,
    },
}
