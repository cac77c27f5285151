"""torch-npu as people write it."""

import pytest

from catalog.model.releases.presence import look_up
from tests.support.python_package import Package


@pytest.fixture(scope="module")
def npu():
    files = {
        "torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml": """
            custom:
            - func: npu_mix(Tensor query, Tensor key) -> Tensor
            - func: npu_mix.out(Tensor query, Tensor key, *, Tensor(a!) out) -> Tensor(a!)
            - func: npu_norm(Tensor input) -> Tensor
        """,
        "torch_npu/__init__.py": """
            import torch
            from functools import wraps
            import torch_npu.npu
            from torch_npu import distributed

            def _refusing(function):
                @wraps(function)
                def wrapper(*args, **kwargs):
                    raise RuntimeError(
                        f"torch.{function.__name__} is deprecated. "
                        f"Use torch_npu.{function.__name__} instead."
                    )
                return wrapper

            for name in dir(torch.ops.npu):
                globals()[name] = getattr(torch.ops.npu, name)
                setattr(torch, name, _refusing(getattr(torch.ops.npu, name)))

            torch._register_device_module("npu", torch_npu.npu)
            torch.utils.generate_methods_for_privateuse1_backend(for_module=False)
            torch.distributed.is_hccl_available = distributed.is_hccl_available
            torch.distributed.gather = distributed._gather
            torch.version.cann = unread()
        """,
        "torch_npu/npu/__init__.py": "def synchronize(device=None): ...",
        "torch_npu/distributed.py": "def is_hccl_available(): ...\ndef _gather(x): ...",
        "torch_npu/onnx.py": """
            import torch_npu
            def _wrapper(self, input): ...
            torch_npu.npu_norm = _wrapper
            torch_npu.only_for_onnx = _wrapper
        """,
        "torch_npu/transfer.py": """
            import torch, torch_npu
            torch.cuda.npu_sync = torch_npu.npu.synchronize
        """,
    }
    return Package(files, "torch-npu")


def test_a_function_is_its_schema_whatever_a_module_that_is_not_imported_does(npu):
    assert npu["torch_npu.npu_norm"] is npu["npu::npu_norm"]
    assert npu.presence("torch_npu.only_for_onnx") == "UNKNOWN"
    assert npu.presence("torch_npu.npu_never") == "ABSENT"


def test_a_function_has_every_overload_together_and_by_name(npu):
    assert npu.texts("torch_npu.npu_mix") == ["(query, key)", "(query, key, *, out)"]
    assert look_up(npu, "torch_npu.npu_mix.out").definition is npu["npu::npu_mix.out"]
    assert look_up(npu, "torch_npu.npu_mix.default").definition is npu["npu::npu_mix"]
    assert npu.presence("torch_npu.npu_norm.out") == "ABSENT"
    assert npu.presence("torch_npu.npu_norm.overloads") == "UNKNOWN"


@pytest.mark.parametrize(
    ("path", "presence"),
    {
        "torch.npu.synchronize": "PRESENT",
        "torch.npu.never": "ABSENT",
        "torch.npu.FloatTensor": "UNKNOWN",
        "torch.Tensor.npu": "PRESENT",
        "torch.nn.Module.npu": "UNKNOWN",
        "torch.distributed.is_hccl_available": "PRESENT",
        "torch.version.cann": "PRESENT",
        "torch.distributed.gather": "UNKNOWN",
        "torch.cuda.npu_sync": "UNKNOWN",
    }.items(),
)
def test_it_has_what_importing_it_adds_to_torch_but_not_what_it_replaces(npu, path, presence):
    assert npu.presence(path) == presence


def test_an_operator_under_torch_only_raises(npu):
    state = look_up(npu, "torch.npu_norm")
    assert (state.presence, state.removal.replacement) == ("ABSENT", "torch_npu.npu_norm")
