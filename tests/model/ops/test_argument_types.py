import pytest

from catalog.model.ops.argument_types import admits, mistyped
from catalog.model.ops.binding import Call, bind
from tests.support.snapshots import signature


@pytest.mark.parametrize(
    ("annotation", "given", "answer"),
    [
        ("_int", "int", True),
        ("_int", "list", False),
        ("_int", "Tensor", None),
        ("Union[str, ellipsis, None]", "list", False),
        ("Optional[_int]", "NoneType", True),
        ("_size | None", "tuple", True),
        ("Sequence[_int | SymInt]", "str", False),
        ("Tensor", "float", None),
        ("Tensor(a!)", "list", False),
        ("Tensor?[]", "list", True),
        ("int[1]?", "int", True),
        ("int[]", "int", None),
        ("int?", "list", False),
        ("ScalarType?", "torch.dtype", True),
        ("_dtype | None", "str", False),
        ("_int | SomeAlias", "list", None),
        ("not ( a type", "list", None),
        (None, "list", None),
    ],
)
def test_a_type_is_refused_only_where_that_is_certain(annotation, given, answer):
    assert admits(annotation, given) is answer


def test_the_argument_at_fault_is_found_through_its_binding():
    landings = bind(signature("x: Tensor, *size: int, dim: int = 0"), Call(2, ("dim",)))
    assert mistyped(landings, [None, "list", "list"]) == 2
    assert mistyped(landings, ["Tensor", "list", "NoneType"]) is None


@pytest.mark.parametrize("annotation", ["Dimname", "str | EllipsisType | None"])
def test_none_names_no_dimension_to_look_up(annotation):
    by_name = signature("dim, out_dim").parameters
    dim, out_dim = (each.changed(type=annotation) for each in by_name)
    assert mistyped([out_dim, dim], ["NoneType", "NoneType"]) == 1
    assert mistyped([dim], ["str"]) is None
    assert mistyped([dim.changed(type="int | None")], ["NoneType"]) is None
