"""The primitives that MindSpore's Python API may call."""

import pytest

from tests.support.python_package import Package


@pytest.fixture(scope="module")
def package():
    source = """
        from mindspore.ops.primitive import Primitive
        class Add(Primitive): ...
        class Neg(Primitive): ...
        class Registry: ...
        tensor_operator_registry = Registry()
        add_op = Add()
        def add(x, y):
            return add_op(x, y)
        def neg(x):
            return _get_cache_prim(Neg)()(x)
        def sub(x, y):
            return add(x, neg(y)) if x else sub(y, x)
        def shadowed(add):
            return add(1)
        def near(x): return add(x, x)
        def far(x): return near(x)
        def farther(x): return far(x)
        def too_far(x): return farther(x)
        setattr(tensor_operator_registry, "minus", neg)
        class Tensor:
            def minus(self):
                return tensor_operator_registry.get("minus")(self)
        class Layer:
            def __init__(self):
                self.flip = Neg()
                self.unused = Add()
            def construct(self, x):
                return self.flip(x)
    """
    return Package({"mindspore/x.py": source}, "mindspore")


@pytest.mark.parametrize(
    ("name", "primitives"),
    {
        "add": "Add",
        "neg": "Neg",
        "sub": "Add Neg",
        "farther": "Add",
        "Tensor.minus": "Neg",
        "Layer": "Neg",
    }.items(),
)
def test_calls_are_followed_through_instances_helpers_and_the_registry(package, name, primitives):
    expected = tuple(f"mindspore.x.{each}" for each in primitives.split())
    assert package[f"mindspore.x.{name}"].calls == expected


@pytest.mark.parametrize("name", ["shadowed", "too_far"])
def test_without_evidence_the_calls_are_unknown(package, name):
    assert package[f"mindspore.x.{name}"].calls is None
