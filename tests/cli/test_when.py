"""`opcat when` for all that is no plain function."""

import json
import os
import subprocess
import sys

import pytest

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from tests.store.test_stored_catalogs import FORMAT_1
from tests.support.snapshots import function, module, record, snapshot


def kernel(name, **chips):
    dtypes = {
        chip: Dtypes(("x",), tuple((each,) for each in types)) for chip, types in chips.items()
    }
    return Definition(OpKind.KERNEL, name, targets=tuple(chips), dtypes=dtypes)


@pytest.fixture
def torch(database):
    gone = Deprecation("It was removed.", "torch.linalg.eig")
    qr, always = function("torch.qr", deprecated=False), function("torch.nn.functional.relu")
    modules = [module("torch"), module("torch.nn"), module("torch.nn.functional")]
    record(
        database,
        snapshot(
            "1.0",
            *modules,
            module("torch.pipeline"),
            function("torch.eig"),
            Definition(OpKind.TOMBSTONE, "torch.solve", deprecation=Deprecation("Long gone.")),
            qr,
            always,
            project="torch",
        ),
        snapshot(
            "2.0",
            *modules,
            Definition(OpKind.CONSTANT, "torch.uint16"),
            Definition(OpKind.TOMBSTONE, "torch.eig", deprecation=gone),
            qr.changed(deprecated=True, deprecation=Deprecation("Old.", "torch.linalg.qr")),
            function("aten::relu", kind=OpKind.SCHEMA),
            always,
            project="torch",
        ),
    )


@pytest.mark.parametrize(
    ("name", "told"),
    {
        "torch.pipeline": "It was removed in 2.0. Pin torch==1.0",
        "pipeline": "It was removed in 2.0.",
        "uint16": "torch.uint16 was added in torch 2.0",
        "torch.eig": 'only raises; use torch.linalg.eig. It says: "It was removed." Pin',
        "torch.qr()": "It is deprecated since 2.0; use torch.linalg.qr.",
        "F.relu": "torch.nn.functional.relu was already there",
        "torch.ops.aten.relu.default": "aten::relu was added in torch 2.0",
    }.items(),
)
def test_every_kind_of_name_has_an_answer(torch, opcat, name, told):
    assert told in opcat("when", name).stdout


def test_what_only_ever_raised_has_no_pin(torch, opcat):
    assert 'in 1.0 it only raises: "Long gone."' in opcat("when", "torch.solve", status=1).stdout
    shown = opcat("show", "torch.eig", "--release", "2.0+cpu", status=1).stdout
    assert "torch 2.0: absent" in shown
    assert "use instead  torch.linalg.eig" in shown


def test_a_pin_admits_no_release_of_which_nothing_is_known(database, opcat):
    f, g = function("demo.f"), function("demo.g")
    unread = {"": True, "demo.f": False}
    record(database, snapshot("1", f), snapshot("2", g, covers=unread), snapshot("3", f))
    record(database, snapshot("4", g, covers=unread))
    (answer,) = json.loads(opcat("when", "demo.f", "--format", "json").stdout)
    assert answer["specifier"] == ">=1,!=2,<=3"


@pytest.fixture
def cann(database):
    old = kernel("Scatter", ascend910b=["float16"], ascend910_95=["bool"])
    new = kernel("Scatter", ascend910b=["bool", "float16"], ascend950=["bool"])
    record(database, snapshot("8.5", old, project="cann"), snapshot("9.0", new, project="cann"))


def test_a_dtype_came_to_a_chip_and_pip_is_not_told_to_install_cann(cann, opcat):
    assert opcat("when", "Scatter", "DT_BOOL", "--target", "Atlas A2").stdout == (
        "Scatter first took bool on ascend910b in cann 9.0 (the last release without it is 8.5). "
        "It needs CANN 9.0 or later.\n"
    )
    assert "already took bool on ascend950 in cann 8.5" in opcat("when", "Scatter", "bool").stdout
    assert "already had the target ascend950" in opcat("when", "Scatter", "Ascend950").stdout


def test_what_is_not_stated_is_not_called_unsupported(cann, opcat):
    refusal = opcat("when", "Scatter", "bool", "--target", "310p", status=1).stderr
    assert "on ascend310p are not stated; only on ascend910b, ascend950" in refusal
    refusal = opcat("when", "Scatter", "bf16", "--target", "910b", status=1).stderr
    assert "No release states bfloat16" in refusal
    assert "has taken bool, float16" in refusal


def test_a_kernel_is_not_absent_while_a_part_that_might_hold_it_is_unread(database, opcat):
    moved, stays = kernel("Moved", ascend950=["bool"]), kernel("Stays", ascend950=["bool"])

    def part(release, name, *kernels):
        record(database, snapshot(release, *kernels, project="cann", part=name))

    part("1", "nn", moved, stays)
    part("1", "math", kernel("Abs"))
    part("2", "nn", stays)
    assert "Not known for 2." in opcat("when", "Moved").stdout
    assert "without math" in opcat("releases").stdout
    part("2", "math", moved)
    assert "no changes" in opcat("history", "Moved").stdout
    assert "It was removed in 2." in opcat("when", "Abs").stdout


def test_releases_marks_what_an_older_reader_read(opcat, database):
    opcat("import", FORMAT_1 / "every-field.jsonl")
    record(database, snapshot("1.1", function("full.f"), project="full"))
    lines = opcat("releases").stdout.splitlines()
    assert ["older reader" in line for line in lines[1:3]] == [True, False]
    assert "opcat ingest pypi:full==1.0" in lines[-1]


def test_what_the_console_cannot_encode_is_escaped(database, database_url):
    record(database, snapshot("1", function("demo.f", "x='\N{SNOWMAN}'")))
    env = {**os.environ, "PYTHONIOENCODING": "cp1252", "OPCAT_DATABASE_URL": database_url}
    command = [sys.executable, "-m", "opcat", "show", "demo.f"]
    assert b"x='\\u2603'" in subprocess.run(command, env=env, capture_output=True).stdout
