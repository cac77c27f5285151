"""What is known of PyTorch."""

import pytest

from tests.support.python_package import Package


@pytest.fixture(scope="module")
def torch():
    files = {
        "torch/__init__.py": """
            from torch._C import *
            from torch import _C
            for name in dir(_C._VariableFunctions):
                if name.startswith("__"):
                    continue
                globals()[name] = getattr(_C._VariableFunctions, name)
            class Tensor(_C.TensorBase): ...
        """,
        "torch/version.py": "__version__ = '2.8.0+cpu'",
        "torch/_C.cpython-311-x86_64-linux-gnu.so": b"",
        "torch/_C/__init__.pyi": "class TensorBase:\n    def add(self, other): ...",
        "torch/_C/_nn.pyi": "",
        "torch/_C/_VariableFunctions.pyi": """
            from torch import Tensor
            @overload
            def add(input: Tensor, other: Tensor): ...
            @overload
            def add(input: Tensor, other: Tensor, *, out: Tensor): ...
        """,
        "torch/nn/functional.py": '''
            import torch
            plus = _add_docstr(torch.add, """Prose.
            """)
            gate = _add_docstr(torch._C._nn.gate, r"""gate(input, dim=-1) -> Tensor
            """.format(**notes) + more)
            def _pool(input, return_indices=False): ...
            pool = boolean_dispatch(arg_name="return_indices", if_true=other, if_false=_pool)
        ''',
    }
    return Package(files, "torch")


def test_torch_functions_come_from_stubs_and_the_package_stays_closed(torch):
    assert torch.texts("torch.add") == ["(input, other)", "(input, other, *, out)"]
    assert torch["torch.Tensor"].mro == ("torch._C.TensorBase",)
    assert not torch.module("torch").open
    assert not torch["torch._C.TensorBase"].open
    assert torch.module("torch._C._nn").open


def test_torch_wrappers_keep_their_signatures(torch):
    assert torch["torch.nn.functional.plus"] is torch["torch.add"]
    assert torch.texts("torch.nn.functional.gate") == ["(input, dim=-1)"]
    assert torch.texts("torch.nn.functional.pool") == ["(input, return_indices=False)"]


SCHEMAS = """
    - func: gate(Tensor self, int dim=-1) -> Tensor
      python_module: nn
    - func: soften(Tensor self) -> Tensor
      variants: function, method
"""


def release(version, **more):
    files = {
        "torch/__init__.py": """
            from torch._C import *
            from torch import _C
            class Tensor(_C.TensorBase): ...
        """,
        "torch/version.py": f"__version__ = '{version}'",
        "torch/_C/__init__.pyi": """
            class TensorBase:
                def add(self, other): ...
                def only_declared(self): ...
            class ScriptDict: ...
            class _CudaEventBase:
                def wait(self): ...
        """,
        "torch/_C/_nn.pyi": "",
        "torchgen/packaged/ATen/native/native_functions.yaml": SCHEMAS,
    }
    return Package(files | {f"torch/{name}.py": text for name, text in more.items()}, "torch")


@pytest.mark.parametrize(
    ("version", "path", "presence"),
    [
        ("2.1.2", "torch.float8_e4m3fn", "PRESENT"),
        ("2.1.2", "torch.uint16", "ABSENT"),
        ("2.13.0+cpu", "torch.Tensor.const_data_ptr", "PRESENT"),
        ("2.13.0", "torch.ScriptDict.items", "PRESENT"),
        ("2.13.0", "torch.Tensor.only_declared", "UNKNOWN"),
        ("2.13.0", "torch.Tensor.never", "ABSENT"),
        ("2.13.0", "torch.FatalError.args", "UNKNOWN"),
        ("2.13.0", "torch.npu", "UNKNOWN"),
        # Measured in a build without CUDA, which has an empty class there.
        ("2.6.0", "torch._C._CudaEventBase.event_id", "UNKNOWN"),
        ("2.6.0", "torch._C._CudaEventBase.wait", "PRESENT"),
        # 2.7.0 was not measured, but 2.6.0 and 2.7.1 were.
        ("2.7.0", "torch.int4", "PRESENT"),
        ("2.7.0", "torch.float8_e8m0fnu", "UNKNOWN"),
        ("2.13.0.dev20260101", "torch.never", "UNKNOWN"),
        ("9.0.0", "torch.float8_e4m3fn", "UNKNOWN"),
        ("9.0.0", "torch.Tensor.never", "UNKNOWN"),
    ],
)
def test_what_a_stub_omits_is_told_by_measurement_or_is_unknown(version, path, presence):
    assert release(version).presence(path) == presence


def test_a_release_that_was_not_measured_says_so():
    (warning,) = release("9.0.0").warnings
    assert "9.0.0's compiled code provides were not measured" in warning
    assert not release("2.8.0").warnings


def test_a_schema_outranks_the_docstring():
    def gate(line):
        source = f'import torch\ngate = _add_docstr(torch._C._nn.gate, """{line}\n\nProse.""")'
        return release("2.8.0", linalg=source)["torch.linalg.gate"]

    assert gate("gate(input, dim=-1)") == gate("gate(A, axis=0)")
    assert [each.text for each in gate("gate(A)").signatures] == ["(input, dim=-1)"]


def test_a_wrapper_calls_the_schemas_whose_results_it_gives():
    source = """
        def gate(input):
            return torch._C._nn.gate(input)
        def soften(input, dim):
            torch.gate(dim)
            result = input.soften()
            return result
    """
    package = release("2.8.0", functional=source)
    assert package["torch.functional.gate"].calls == ("aten::gate",)
    assert package["torch.functional.soften"].calls == ("aten::soften",)


def test_a_layer_calls_what_its_forward_does():
    source = """
        class Base:
            def forward(self, input):
                return self._gate_forward(input)
        class Gate(Base):
            def _gate_forward(self, input):
                return F.gate(input)
        class Soften:
            def forward(self, input):
                return torch.soften(input)
    """
    package = release("2.8.0", **{"nn/modules/gates": source})
    assert package["torch.nn.modules.gates.Gate"].calls == ("torch.nn.functional.gate",)
    assert package["torch.nn.modules.gates.Soften"].calls == ("aten::soften",)
