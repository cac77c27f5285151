"""Modules, constants, and values whose class is plain. Torch 2.5 has lost `rename` and `names`."""

import pytest

CASES = {
    "modules, constants and members of enums": """
        import torch.utils.new
        import torch.utils.old  # breaks
        nn.NEW_LIMIT, nn.Backend.NEW, nn.Backend.MATH.value
        nn.OLD_LIMIT  # breaks
        nn.Backend.OLD  # breaks
    """,
    "a function that only raises": """
        nn.symeig
        nn.symeig(1)  # breaks
    """,
    "what a constructor or a function returned": """
        nn.Linear(1).new_method()
        nn.Linear(1).eval().old_method()  # breaks
        x = torch.zeros((1,))
        x.abs().names  # breaks
        first, second = x.chunk(2)
        second.rename("a")  # breaks
        def make(): return torch.zeros((1,))
        make().names  # breaks
    """,
    "annotated parameters": """
        def f(a: torch.Tensor, b: "torch.Tensor | None", c: list[torch.Tensor], d):
            a.names  # breaks
            b.names  # breaks
            c[0].names  # breaks
            d.names, d.rename("a"), c.names
    """,
    "self in a subclass": """
        class Base(nn.Module): ...
        class Net(Base):
            def f(self):
                self.old_method()  # breaks
                self.anything()
    """,
    "a subclass's own method": """
        class Own(nn.Module):
            def old_method(self, x): ...
            def f(self):
                self.old_method(1)
    """,
    "arithmetic and indexing": """
        x = torch.zeros((1,))
        (2 * x + x).names  # breaks
        x[0, :].names  # breaks
        (x > 0).names  # breaks
        (x is None).names, x.tolist().names, (load() + x).names
    """,
    "a name that may hold something else": """
        x = torch.zeros((1,))
        if load():
            x = load()
        x.names
    """,
    "a subclass may have more than its base": """
        def f(net: nn.Module, x: torch.Tensor):
            net.anything(), x.anything()
    """,
    "an annotation may be wrong, so a call that no release takes is left alone": """
        def f(x: torch.Tensor):
            x.abs(where=True), (x + 1).abs().abs(where=True)
        torch.zeros((1,)).abs(where=True)  # breaks
    """,
    "a class with its own __new__ may build another": """
        nn.Parameter(1).abs()
    """,
    "isinstance tells the class of a name or an attribute": """
        class Net:
            def __init__(self):
                self.weight = torch.zeros((1,))
            def f(self, x):
                if isinstance(x, torch.Tensor):
                    x.names  # breaks
                if isinstance(self.weight, Named):
                    self.weight.names
                self.weight.names  # breaks
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_members_are_judged_where_the_class_is_plain(breaks_as_marked, case):
    breaks_as_marked("        import torch; from torch import nn" + CASES[case], "2.5")


def test_literals_are_held_against_the_types_of_compiled_code_only(breaks_as_marked):
    source = """
        import torch
        torch.any(x, 0), torch.any(x, dims), torch.any(x, axis=0), torch.nn.scale(x, [0, 1])
        torch.any(x, dim=[0, 1])  # breaks
        torch.ops.aten.any.dim(x, (0, 1))  # breaks
        torch.ops.aten.relu("a script overload may take text")
    """
    found = breaks_as_marked(source, "2.0")
    assert "takes no list for dim" in found["findings"][0]["message"]
    assert found["findings"][0]["worksIn"] == "2.5"


def test_a_stub_is_believed_where_the_schemas_behind_it_agree(breaks_as_marked):
    source = """
        import torch
        torch.zeros((1,), dtype=None), torch.zeros(1, 2)
        torch.any(x, 0, 1)  # breaks
        torch.any(x)  # breaks
        torch.any(x, dims=0)  # breaks
        torch.zeros((1,), names=("a",))  # breaks
    """
    breaks_as_marked(source, "2.5")


def test_what_torch_npu_adds_to_torch_is_its_own(breaks_as_marked):
    source = """
        import torch, torch_npu
        torch.npu.synchronize(), torch.nn.is_hccl_available(), torch.nn.Backend.HCCL
        torch.npu.synchronise()  # breaks
        torch_npu.npu_gelu(1, approximate=2)  # breaks
        torch.nn.OLD_LIMIT  # breaks
    """
    found = breaks_as_marked(source, "torch==2.5", "--release", "torch-npu==2.5")
    assert [each["project"] for each in found["findings"]] == ["torch-npu", "torch-npu", "torch"]
    assert found["warnings"] == []


def test_a_torch_npu_that_requires_another_torch_is_a_warning(report, run):
    releases = ("--release", "torch==2.0", "--release", "torch-npu==2.5")
    warning = "torch-npu 2.5 requires torch==2.5, not torch 2.0"
    assert report("import torch, torch_npu", *releases, status=0)["warnings"] == [warning]
    assert warning in run(".", *releases).stderr
