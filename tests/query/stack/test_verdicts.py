"""Whether an op takes a dtype on a chip, asked at any layer."""

import json

import pytest

from catalog.model.ops.definition import Claim
from tests.support import ascend
from tests.support.ascend import HALF, aclnn, kernel, schema, taking
from tests.support.snapshots import record, snapshot


@pytest.fixture(autouse=True)
def _stack(database):
    for version, on_a2 in {"9.0.0": "float16", "9.1.0": "bfloat16 float16"}.items():
        stated = taking(ascend310p="float16", ascend910b=on_a2)
        blend = aclnn("aclnnBlend", "Mix", unsupported=("ascend910",), **stated)
        record(database, snapshot(version, blend, kernel("Mix", ascend950=[HALF]), project="cann"))
    record(database, ascend.torch(), ascend.torch_npu(), ascend.op_plugin())


@pytest.mark.parametrize("op", ["torch.blend", "aten::blend", "aclnnBlend", "Mix"])
def test_every_layer_gets_the_answer_of_the_aclnn_function(opcat, op):
    no = opcat("when", op, "bf16", "--target", "310p", status=1).stdout
    assert no.startswith(f"No: {op} does not take bfloat16 on ascend310p")
    assert "aclnnBlend takes x: float16." in no
    yes = opcat("when", op, "bf16", "--target", "Ascend910B").stdout
    assert yes.startswith("Yes:") and "CANN 9.1.0" in yes


def test_a_chip_is_ruled_out_or_not_stated(opcat):
    def asked(chip):
        return opcat("when", "torch.blend", "half", "--target", chip, status=1).stdout

    assert "aclnnBlend does not run on ascend910." in asked("910")
    assert asked("950").startswith("Not stated:")


def test_without_a_chip_each_that_is_stated_answers(opcat):
    found = json.loads(opcat("when", "torch.blend", "bf16", "--format", "json").stdout)
    assert [(each["target"], each["takes"]) for each in found] == [
        ("ascend310p", "ABSENT"),
        ("ascend910b", "PRESENT"),
    ]
    assert found[1]["through"][0]["addedIn"] == "9.1.0"


@pytest.mark.parametrize(("op", "release"), [("aclnnBlend", "9.1.0"), ("torch.blend", "2.8.0")])
def test_graphql_gives_the_same_answers(opcat, op, release):
    chips = ("910b", "310p", "950")
    fields = " ".join(f'on{chip}:takes(dtype:"bf16" target:"{chip}")' for chip in chips)
    reply = opcat("query", f'{{op(name:"{op}"){{at(release:"{release}"){{{fields}}}}}}}').stdout
    assert [*json.loads(reply)["data"]["op"]["at"].values()] == ["PRESENT", "ABSENT", "UNKNOWN"]


def test_the_stack_has_a_functions_dtypes(opcat):
    text = opcat("stack", "torch.blend").stdout
    assert "ascend310p  x: float16" in text and "ascend910b  x: bfloat16, float16" in text


def test_a_structured_op_goes_the_way_of_its_out_overload(database, opcat):
    on_cpu = {"attributes": {"dispatch": ["CPU"]}}
    ops = [
        schema("aten::gate", calls=("aten::gate.out",), **on_cpu),
        schema("aten::gate.out", **on_cpu),
    ]
    own = schema("aten::gate.out", claim=Claim.IMPLEMENTED)
    record(
        database,
        snapshot("2.9.0", *ops, project="torch"),
        snapshot("2.9.0", own, project="torch-npu"),
        snapshot("27.0.0", own.changed(calls=("aclnnBlend",)), project="op-plugin"),
    )
    assert opcat("when", "aten::gate", "half", "--target", "310p").stdout.startswith("Yes:")
    assert (
        json.loads(opcat("stack", "aten::gate", "--format", "json").stdout)[0]["route"] == "NATIVE"
    )
