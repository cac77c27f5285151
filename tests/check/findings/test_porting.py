"""`check --target`: how the ops that the code calls run on one chip."""

import json
from dataclasses import replace

import pytest

from catalog.model.ops.definition import Claim
from tests.support.ascend import aclnn, schema, taking
from tests.support.snapshots import function, module, record, snapshot

CODE = """\
import torch
torch.blend(x)
torch.blend(x.float())
torch.fold(x)
torch.eig(x)
torch.level(x)
torch.seed(1)
"""
OPS = ("blend", "fold", "eig", "level")
DISPATCH = {"fold": {"CompositeImplicitAutograd": "fold"}, "eig": {"CPU": "eig"}}


def torch(release):
    return snapshot(
        release,
        module("torch"),
        function("torch.seed", "value"),
        *(function(f"torch.{each}", "input", calls=(f"aten::{each}",)) for each in OPS),
        *(schema(f"aten::{e}", attributes={"dispatch": DISPATCH.get(e, {})}) for e in OPS),
        project="torch",
    )


def backend(release, *names):
    found = (schema(f"aten::{each}", claim=Claim.IMPLEMENTED) for each in names)
    alone = snapshot(release, *found, project="torch-npu")
    return replace(alone, pairings={release: {"torch": release}})


def cann(release, on_310p):
    return snapshot(
        release,
        aclnn("aclnnBlend", **taking(ascend310p=on_310p, ascend910b="bfloat16 float16")),
        aclnn("aclnnLevel", **taking(ascend910b="bfloat16"), unsupported=("ascend310p",)),
        project="cann",
    )


@pytest.fixture
def check(database, opcat, tmp_path):
    links = (schema(f"aten::{e}", calls=(f"aclnn{e.title()}",)) for e in ("blend", "level"))
    record(
        database,
        *map(torch, ("2.8.0", "2.9.0")),
        backend("2.8.0", "blend", "level"),
        backend("2.9.0", "blend", "level", "eig"),
        snapshot("26.1.0", *links, project="op-plugin"),
        cann("9.0.0", "float16"),
        cann("9.1.0", "bfloat16 float16"),
    )
    (tmp_path / "model.py").write_text(CODE)
    return lambda *arguments, status=0: opcat("check", tmp_path, *arguments, status=status)


def test_each_op_is_held_against_the_chip_and_the_dtype(check):
    layers = ("--release", "torch-npu==2.8.0", "--release", "cann==9.0.0")
    done = check(*layers, "--target", "310p", "--dtype", "bf16", "--format", "json", status=1)
    report = json.loads(done.stdout)
    found = {each["line"]: each for each in report["findings"]}
    assert {line: (each["kind"], each["severity"]) for line, each in found.items()} == {
        2: ("DTYPE_REFUSED", "BREAKING"),
        5: ("CPU_FALLBACK", "RISKY"),
        6: ("CHIP_REFUSED", "BREAKING"),
    }
    assert found[2]["message"].endswith("cann 9.1.0 mends that.")
    assert found[5]["message"].endswith("torch-npu 2.9.0 does")
    assert report["porting"]["releases"]["torch"] == "2.8.0"
    assert {each["path"]: each["route"] for each in report["porting"]["ops"]} == {
        "torch.blend": "NATIVE",
        "torch.eig": "CPU_FALLBACK",
        "torch.fold": "COMPOSED",
        "torch.level": "NATIVE",
    }


def test_by_default_the_newest_releases_are_used(check):
    said = check("--target", "Atlas A2", "--dtype", "bf16").stdout
    assert "torch 2.9.0: nothing found that breaks." in said
    assert "4 ops; 3 native, 1 composed from others, 0 on the CPU, 0 not known." in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "a100"], "is no chip that opcat knows"),
        (["--target", "310p", "--dtype", "real"], "is no dtype"),
        (["--dtype", "bf16"], "--dtype needs a --target"),
        (["--target", "310p", "--release", "torch-npu==1.0"], "torch-npu has no release 1.0"),
    ],
)
def test_bad_use_names_its_cause(check, arguments, cause):
    assert cause in check(*arguments, status=2).stderr


def test_findings_can_be_written_as_sarif(check):
    done = check("--target", "310p", "--format", "sarif", status=1)
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("CHIP_REFUSED", "error")
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 6
