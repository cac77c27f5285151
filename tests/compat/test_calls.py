"""Which calls a release takes."""

import pytest

from catalog.compat.calls import call_outcome, takes
from catalog.compat.outcome import Refused, SkipReason, Unknown
from catalog.compat.reference import Arguments, Reference
from catalog.model.ops.signature import Doubt
from tests.support.snapshots import function, signature

CASES = {
    "each way that binding fails": """
        ops.add(1, y=2)
        ops.add(1, 2, 3)  # breaks
        ops.add(1, 2, alpha=3)  # breaks
        ops.add(1, 2, x=3)  # breaks
        ops.add(1)  # breaks
    """,
    "unpacking hides only what is missing": """
        ops.add(*args), ops.add(**options), ops.add(1, 2, *args, **options)
        ops.add(1, 2, 3, *args)  # breaks
        ops.add(alpha=1, **options)  # breaks
    """,
    "options that are written out": """
        GOOD = {"y": 2}
        BAD = dict(y=2, alpha=3)
        ops.add(1, **GOOD), ops.add(**GOOD, **{"x": 1}), ops.add(**GOOD, **unknown)
        ops.add(**GOOD)  # breaks
        ops.add(1, **BAD)  # breaks
        ops.add(**unknown, **{"alpha": 1})  # breaks
        def later():
            ops.add(1, **BAD)  # breaks
    """,
    "options that may have changed": """
        deleted = {"alpha": 1}
        del (deleted["alpha"], other)
        cleared = dict(alpha=1)
        cleared.clear()
        passed = {"alpha": 1}
        prune(passed)
        original = {"alpha": 1}
        alias = original
        original.popitem()
        first = second = {"alpha": 1}
        second.clear()
        rebound = {"alpha": 1}
        rebound = pruned()
        later = {"alpha": 1}
        def reset():
            later.clear()
        reached = {"alpha": 1}
        this_module.reached.clear()
        ops.add(1, 2, **deleted, **cleared, **passed, **alias, **first, **rebound, **later)
        ops.add(1, 2, **reached)
        ops.add(1, **{name: 2})
        ops.add(1, **{**more})
    """,
    "one overload is enough": """
        ops.where(1), ops.where(1, 2, 3)
        ops.where(1, 2)  # breaks
    """,
    "methods through their class": """
        nn.Dense.compile(net, 1), nn.Dense.describe(1), nn.Cell.compile(self=net, x=1)
        nn.Cell.compile(net, 1, 2)  # breaks
        nn.Cell.__init__(net, False)
        nn.Cell.__init__(net, False, 1)  # breaks
    """,
    "super": """
        class Net(nn.Dense):
            def __init__(self):
                super().__init__(1)
                super(Net, self).__init__()  # breaks
                super(nn.Dense, self).__init__()
                super().compile(1)
                super().compile(self, 1)  # breaks
        class Mixed(nn.Dense, Mixin):
            def __init__(self):
                super().__init__()
        class Couple(nn.Pair):
            def __init__(self, first, second):
                super().__init__()
    """,
    "a constructor that a subclass keeps": """
        class Wide(nn.Dense): ...
        @dataclass
        class Named(nn.Dense): ...
        Wide(1), Named(name="a")
        Wide(1, name="a")  # breaks
    """,
    "a primitive's list of inputs does not fix their number": """
        ops.Conv()(1, 2, 3), ops.Conv()(1)
        ops.Conv()(1, w=2)  # breaks
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_calls_bind_as_python_binds_them(breaks_as_marked, case):
    breaks_as_marked("        from mindspore import nn, ops" + CASES[case])


def test_a_docstring_refuses_only_what_another_release_takes(breaks_as_marked):
    source = """
        from mindspore import ops
        ops.empty_like(1, pin_memory=True)  # breaks
        ops.empty_like(1, undocumented=True)
    """
    found = breaks_as_marked(source, "1.5")
    assert [(each["line"], each["reason"]) for each in found["notChecked"]] == [(3, "NO_SIGNATURE")]


def test_operators_are_found_by_packet_and_by_overload(breaks_as_marked):
    source = """
        import torch
        aten = torch.ops.aten
        aten.add(1, 2, alpha=1), aten.add(1, 2, 3), aten.add(1, 2, out=3), aten.relu.default(1)
        aten.add(1)  # breaks
        aten.add.Tensor(1, 2, 3)  # breaks
        aten.add.default, aten.add.int(1, 2), aten.relu.default.name(), aten.relu.overloads()
        aten.relu(1, 2)  # breaks
        aten.relu.dim  # breaks
        norm = aten.rms_norm  # breaks
        norm(1, 2)
        torch.ops.mine.anything(1), aten.registered_elsewhere(1), torch.ops.load_library("x")
    """
    found = breaks_as_marked(source)
    assert {each["worksIn"] for each in found["findings"][2:]} == {"2.5"}


def test_a_namespace_belongs_to_the_project_that_defines_it(report):
    source = """
        import torch, torch_npu
        torch.ops.npu.npu_gelu(1, 2)
        torch.ops.aten.relu()
        torch.npu.synchronize()
    """
    found = report(source, "--release", "torch==2.5", "--release", "torch-npu==2.5", status=1)
    assert [(each["project"], each["path"]) for each in found["findings"]] == [
        ("torch-npu", "npu::npu_gelu"),
        ("torch", "aten::relu"),
    ]


def test_sizes_given_one_by_one_are_whole_numbers(breaks_as_marked):
    breaks_as_marked(
        """
        import torch
        torch.ones(2, 3), torch.ones((2, 3)), torch.ones(rows, 3)
        torch.ones(2, 3.0)  # breaks
        """
    )


def test_a_refusal_that_unfollowed_code_may_lift_is_not_known():
    wrapped = function("p.f", "x", "y, z")
    doubted = signature("x", doubts=(Doubt.KEYWORDS,))
    call = Reference(("p", "f"), Arguments((None,), (("extra", None),)))
    assert isinstance(call_outcome(call, wrapped), Refused)
    wrapped = wrapped.changed(signatures=(doubted, wrapped.signatures[1]))
    assert call_outcome(call, wrapped) == Unknown(SkipReason.NO_SIGNATURE, wrapped)
    assert takes(doubted, call.arguments) is None
