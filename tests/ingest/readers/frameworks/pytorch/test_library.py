"""Operators that a package defines through `torch.library`."""

from textwrap import dedent

import pytest

from tests.support.python_package import Package, module


def library(source):
    return module("import torch\n" + dedent(source))


@pytest.mark.parametrize(
    "source",
    [
        'torch.library.define("my::scale", "(Tensor x, float by=1.0) -> Tensor")',
        """
        from torch.library import Library
        lib = Library("my", "DEF")
        lib.define("scale(Tensor x, float by=1.0) -> Tensor")
        """,
        """
        @torch.library.custom_op("my::scale", mutates_args=())
        def anything(x: torch.Tensor, by: float = 1.0) -> torch.Tensor: ...
        """,
    ],
)
def test_each_way_to_define_one_gives_its_schema(source):
    package = library(source)
    assert package["my::scale"].kind == "SCHEMA"
    assert package.texts("my::scale") == ["(x, by=1.0)"]
    assert package.presence("my::other") == "ABSENT"


def test_an_inferred_schema_has_types_and_mutations():
    package = library("""
        @torch.library.custom_op("my::fill", mutates_args=["out"])
        def fill(out: Tensor, sizes: Optional[List[int]] = None) -> None: ...
        @torch.library.custom_op("my::vague", mutates_args=())
        def vague(x: MyAlias) -> Tensor: ...
    """)
    out, sizes = package["my::fill"].signatures[0].parameters
    assert (out.mutated, sizes.mutated, sizes.type) == (True, False, "SymInt[]?")
    assert package.texts("my::vague") is None


@pytest.mark.parametrize(
    "more",
    [
        {"pkg/late.py": "import torch\ndef later(name): return torch.library.define(name, '')"},
        {"pkg/load.py": "import torch\ntorch.ops.load_library(path)"},
        {"pkg/_C.so": b""},
    ],
)
def test_a_namespace_that_unread_code_may_fill_has_no_absent_ops(more):
    defining = 'import torch\ntorch.library.define("my::one", "() -> ()")'
    assert Package({"pkg/__init__.py": defining, **more}).presence("my::other") == "UNKNOWN"
