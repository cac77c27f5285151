"""Kernels and aclnn functions: a before, an after, and what is reported."""

import pytest

from catalog.model.changes.compare import compare_definitions
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.reports.wording.changes import summarise
from tests.support.snapshots import signature


def reported(old, new):
    return [(d.verdict.severity, summarise(d, new)) for d in compare_definitions(old, new)]


def kernel(parameters="x", outputs="(Tensor y)", **fields):
    return Definition(
        OpKind.KERNEL, "K", signatures=(signature(parameters, returns=outputs),), **fields
    )


def taking(parameters, *combinations, chip="ascend910b"):
    table = Dtypes(tuple(parameters.split()), tuple(tuple(each.split()) for each in combinations))
    return Definition(OpKind.KERNEL, "K", targets=(chip,), dtypes={chip: table})


def aclnn(prototype, documented=False, **fields):
    words = (each.strip().rpartition(" ") for each in prototype.split(","))
    parameters = [Parameter(name, ParameterKind.POSITIONAL_ONLY, type=c) for c, _, name in words]
    only = Signature(SignatureRole.CALL, tuple(parameters), documented=documented)
    return Definition(OpKind.C_API, "aclnnK", signatures=(only,), **fields)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x", "x, w", [("BREAKING", "gained the required w")]),
        ("x, *, a=1", "x, w=None, *, a=1", [("SAFE", "gained w=None")]),
        ("x, b=None", "x, w=None, b=None", [("BREAKING", "gained w=None")]),
        ("x, *, a=1", "x, *, a=1, b=2", [("SAFE", "gained b=2")]),
        ("x, *, a=1", "x, *, b=2, a=1", [("BREAKING", "gained b=2")]),
        ("x, *, a=1", "x", [("BREAKING", "lost a=1")]),
        ("x, *, a=1", "x, *, b=1", [("BREAKING", "renamed a to b")]),
        ("x", "z", [("RISKY", "renamed x to z")]),
        ("x, w=None", "x, w", [("BREAKING", "w is now required")]),
        ("x, w", "x, w=None", [("SAFE", "w is now optional")]),
        ("*, a=1", "*, a=2", [("RISKY", "default of a changed from 1 to 2")]),
        ("*, a: int", "*, a: float", [("BREAKING", "type of a changed from int to float")]),
        ("*, a=1, b=1", "*, b=1, a=1", [("BREAKING", "b moved from position 2 to 1")]),
        ("*, eps: float = 1e-6", "*, eps: float = 9.999999974752427e-07", []),
    ],
)
def test_a_kernels_inputs_and_attributes(old, new, expected):
    assert reported(kernel(old), kernel(new)) == expected


@pytest.mark.parametrize(
    ("new", "severity"),
    [
        ("(Tensor y, Tensor z, Tensor? extra)", "SAFE"),
        ("(Tensor y, Tensor? z)", "SAFE"),
        ("(Tensor y, Tensor out)", "RISKY"),
        ("(Tensor y, Tensor z, Tensor extra)", "BREAKING"),
        ("(Tensor z, Tensor y)", "BREAKING"),
        ("(Tensor y)", "BREAKING"),
    ],
)
def test_a_kernels_outputs(new, severity):
    ((found, _),) = reported(kernel(outputs="(Tensor y, Tensor z)"), kernel(outputs=new))
    assert found == severity


HALF, BRAIN, MIXED = "float16 float16", "bfloat16 bfloat16", "float16 bfloat16"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            taking("x y", HALF),
            taking("x y", BRAIN, HALF),
            [("SAFE", "on ascend910b, now takes bfloat16 for x, y")],
        ),
        (
            taking("x y", BRAIN, HALF),
            taking("x y", HALF),
            [("BREAKING", "on ascend910b, no longer takes bfloat16 for x, y")],
        ),
        (
            taking("x y", BRAIN, MIXED, HALF),
            taking("x y", BRAIN, HALF),
            [("BREAKING", "on ascend910b, no longer takes the combination x=float16, y=bfloat16")],
        ),
        (taking("x y", HALF), taking("x mask y", "float16 bool float16"), []),
        (taking("x y", MIXED), taking("input y", MIXED), []),
        (taking("x x", MIXED), taking("x w x", "float16 int8 bfloat16"), []),
        (taking("x y", HALF), taking("x y", HALF).changed(dtypes=None), []),
        (taking("x y", HALF, chip="ascend910_95"), taking("x y", HALF, chip="ascend950"), []),
        (
            taking("x y", HALF, chip="ascend910_95"),
            taking("x y", BRAIN, HALF, chip="ascend950"),
            [("SAFE", "on ascend950, now takes bfloat16 for x, y")],
        ),
        (
            taking("x y", HALF),
            taking("x y", BRAIN, chip="ascend950"),
            [("BREAKING", "no longer stated for ascend910b"), ("SAFE", "now stated for ascend950")],
        ),
    ],
)
def test_dtypes_are_compared_on_the_chips_and_parameters_that_both_have(old, new, expected):
    assert reported(old, new) == expected


def listed(*units):
    settings = {"auto_sync": dict.fromkeys(units, True)}
    return Definition(OpKind.KERNEL, "K", targets=units, attributes=settings, claim=Claim.LISTED)


def merged(chips, units):
    return kernel(
        targets=chips, attributes={**listed(*units).attributes, "compute_units": [*units]}
    )


def test_a_chips_new_name_is_no_change_in_a_list_or_its_settings():
    assert reported(listed("ascend910_95", "mc62cm12a"), listed("ascend950", "mc62")) == []


def test_a_lists_targets_and_a_definitions_are_different_facts():
    assert reported(listed("a"), kernel(targets=("b",), attributes={})) == []
    assert reported(merged(("a",), ("a", "b")), kernel(targets=("a",), attributes={})) == []
    assert reported(merged(("a",), ("a", "b")), merged(("a",), ("a",))) == [
        ("RISKY", "no longer listed for b")
    ]
    assert reported(merged(("a",), ("a",)), merged(("a", "b"), ("a", "b"))) == [
        ("SAFE", "now stated for b")
    ]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("const aclTensor* x, int64_t n, bool b", [("BREAKING", "gained b")]),
        ("const aclTensor* x", [("BREAKING", "lost n")]),
        ("int64_t n, const aclTensor* x", [("BREAKING", "n moved from position 2 to 1")]),
        (
            "const aclTensor* x, int32_t n",
            [("BREAKING", "type of n changed from int64_t to int32_t")],
        ),
        ("const aclTensor* self, int64_t n", [("SAFE", "renamed x to self")]),
        ("aclTensor const * x, const int64_t n", []),
        (
            "aclTensor* x, int64_t n",
            [("BREAKING", "type of x changed from const aclTensor* to aclTensor*")],
        ),
    ],
)
def test_an_aclnn_function_is_called_by_position(new, expected):
    assert reported(aclnn("const aclTensor* x, int64_t n"), aclnn(new)) == expected


def test_docs_count_for_an_aclnn_functions_shape_but_not_for_const_or_names():
    header = aclnn("const aclTensor* x")
    assert reported(header, aclnn("aclTensor* self", documented=True)) == []
    assert reported(header, aclnn("const aclTensor* x, bool b", documented=True)) == [
        ("BREAKING", "gained b, as documented")
    ]


def test_a_product_that_docs_leave_out_was_neither_gained_nor_lost():
    old = aclnn("bool b", targets=("a", "b"), unsupported=("c",))
    new = aclnn("bool b", targets=("c", "d"), unsupported=("a",))
    assert reported(old, new) == [
        ("RISKY", "no longer supported on a, as documented"),
        ("SAFE", "now supported on c, as documented"),
    ]


def listing(dtypes, **fields):
    stated = ParameterDtypes("x", tuple(dtypes.split()), **fields)
    return aclnn("aclTensor* x", parameter_dtypes={"ascend310p": (stated,)})


@pytest.mark.parametrize(
    ("new", "severities"),
    [
        (listing("int8"), ["BREAKING"]),
        (listing("bool float16 int8"), ["SAFE"]),
        (listing("int8", unsure=("bool",)), []),
        (listing("int8", checked=True), []),
        (aclnn("aclTensor* x"), []),
    ],
)
def test_an_aclnn_function_loses_a_dtype_only_where_like_sources_show_it(new, severities):
    found = reported(listing("bool int8"), new)
    assert [severity for severity, _ in found] == severities
    assert all("ascend310p" in text for _, text in found)
