"""What `opcat when` adds to an answer about a dtype, from the layers around a kernel."""

import pytest

from tests.support.ascend import HALF, aclnn, kernel
from tests.support.snapshots import primitive, record, snapshot


@pytest.fixture
def when(database, opcat):
    gather = kernel("Gather", ascend950=[("float16", "int64"), ("int8", "int8")])
    callers = [
        aclnn("aclnnAny", "Gather", "Other", targets=("ascend910b",)),
        aclnn("aclnnGather", "Gather", targets=("ascend910b",), unsupported=("ascend310p",)),
    ]
    record(
        database,
        snapshot("9.0", gather, *callers, project="cann"),
        snapshot("1.0", primitive("demo.Gather", calls=("aclnnGather",))),
    )

    def run(*arguments, status=0):
        result = opcat("when", *arguments, status=status)
        return result.stderr if status else result.stdout

    return run


def test_a_namesake_without_dtypes_is_left_out(when):
    assert "demo" not in when("Gather", "int8")
    assert "demo" not in when("Gather", "bool", "--target", "950", status=1)
    assert "demo.Gather" in when("Gather")


def test_a_dtype_that_only_some_parameters_take_names_them(when):
    assert "That holds only for y." in when("Gather", "long")
    assert "only for" not in when("Gather", "int8")


def test_a_kernel_whose_functions_are_silent_too_is_not_stated(when):
    assert "ascend910b are not stated" in when("Gather", "half", "--target", "910b", status=1)


def test_an_op_above_the_kernels_names_those_to_ask_about(when):
    refusal = when("demo.Gather", "half", "--target", "950", status=1)
    assert refusal.endswith("Ask about a kernel that it may run: Gather.\n")


def test_a_chip_that_the_docs_rule_out_is_said_to_be(when):
    assert "rule out ascend310p, in 9.0." in when("aclnnGather", "310p", status=1)


@pytest.mark.parametrize(
    ("question", "doubted"),
    [
        (["Opened"], True),
        (["Opened", "half"], True),
        (["Opened", "950"], True),
        (["Old", "int8"], False),
        (["aclnnNew"], False),
    ],
)
def test_a_kernel_that_is_new_to_the_parts_read_may_be_older(database, opcat, question, doubted):
    before = [kernel("Old", ascend950=[HALF])]
    after = [kernel("Old", ascend950=[HALF, ("int8", "int8")]), aclnn("aclnnNew")]
    after.append(kernel("Opened", ascend950=[HALF]))
    for release, ops in {"9.0": before, "9.1": after}.items():
        record(database, snapshot(release, *ops, project="cann", part="nn"))
    answer = opcat("when", *question).stdout
    assert "It needs CANN 9.1 or later" in answer
    assert ("unless it shipped earlier" in answer) == doubted
