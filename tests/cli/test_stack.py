"""`opcat stack`."""

import json
from dataclasses import replace

import pytest
from sqlalchemy import Engine, event

from catalog.model.releases.coverage import Coverage, Fact
from tests.support import ascend
from tests.support.ascend import HALF, aclnn, kernel
from tests.support.snapshots import function, record, snapshot


@pytest.fixture
def stack(database, opcat):
    def run(*arguments, within=None, status=0):
        record(database, *(ascend.whole_stack() if within is None else within))
        result = opcat("stack", *arguments, status=status)
        return result.stderr if status else result.stdout

    return run


def test_the_way_down_names_each_release_and_the_dtypes_by_chip(stack):
    assert stack("torch_npu.npu_level").split("\n\n")[0].splitlines() == [
        "torch_npu.npu_level  (function, torch-npu 2.8.0)",
        "└─ npu::npu_level  (schema, torch-npu 2.8.0, op-plugin 26.1.0)",
        "   ├─ aclnnLevel  (aclnn function, cann 9.1.0)",
        "   │  │  documented for ascend910b",
        "   │  └─ Level  (kernel, cann 9.1.0)",
        "   │        ascend310p, ascend950  x, y: float16",
        "   │        ascend910b             x, y: bfloat16, float16",
        "   └─ aclnnLevelV2  (aclnn function, cann 9.1.0)",
        "      └─ Level  (kernel, cann 9.1.0, as above)",
    ]


def test_a_schema_that_several_projects_have_is_one_stack(stack):
    (only,) = json.loads(stack("npu_level", "--format", "json"))
    assert only["releases"] == [
        {"project": "torch-npu", "version": "2.8.0"},
        {"project": "op-plugin", "version": "26.1.0"},
    ]
    dtypes = only["calls"][0]["calls"][0]["dtypes"]
    assert dtypes["ascend310p"] == {"parameters": ["x", "y"], "combinations": [list(HALF)]}


def test_mindspore_goes_through_its_primitive(stack):
    lines = stack("mint.level").splitlines()
    assert [line.strip("└─ ").split()[0] for line in lines if line.endswith(")")] == [
        "mindspore.mint.level",
        "mindspore.ops.LevelExt",
        "aclnnLevel",
        "Level",
    ]


def test_a_chosen_release_says_what_it_lacks(stack):
    text = stack("npu::npu_level", "--release", "cann==9.0.0")
    assert "x, y: float16, float32" in text and "bfloat16" not in text
    assert "It is not in cann 9.0.0. It is in 9.1.0." in text


def test_a_target_may_be_written_as_people_see_it_and_lists_each_combination(stack):
    text = stack("Level", "--target", "Atlas A2")
    assert [line.split() for line in text.splitlines()[2:5]] == [
        ["x", "y"],
        ["bfloat16", "bfloat16"],
        ["float16", "float16"],
    ]
    assert "ascend310p" not in text


def test_what_is_not_stated_is_not_called_unsupported(stack):
    assert "ascend910b  dtypes not stated; they are stated for ascend950" in stack(
        "torch.blend", "--target", "910b"
    )
    assert "does not run on ascend310p" in stack("aclnnLevel", "--target", "310P3")
    assert "it runs on ascend910b" in stack("aclnnLevel", "--target", "Atlas A2")
    assert "Its docs" not in stack("aclnnLevel", "--target", "950")


def test_the_first_stage_of_an_aclnn_function_names_the_function(stack):
    assert stack("aclnnLevelGetWorkspaceSize").startswith("aclnnLevel  (aclnn function")


def test_a_kernel_that_is_only_named_says_so_and_has_callers(stack):
    covers = {"": True, "Closed": False}
    cann = snapshot("9.1.0", aclnn("aclnnShut", "Closed"), project="cann", covers=covers)
    assert "cann 9.1.0 names it, but no definition was read." in stack("aclnnShut", within=[cann])
    (only,) = json.loads(stack("Closed", "--format", "json", within=[cann]))
    assert only["unknown"]["reason"] == "NOT_DEFINED"
    assert [each["path"] for each in only["calledBy"]] == ["aclnnShut"]
    assert "no op is named Shut" in stack("Shut", within=[cann], status=1)


def test_a_kernel_shows_all_that_may_call_it(stack):
    assert stack("Level", "--project", "cann").split("\n\n")[1].splitlines() == [
        "Level may be called by:",
        "├─ aclnnLevel  (aclnn function, cann 9.1.0)",
        "│  ├─ mindspore.ops.LevelExt  (primitive, mindspore 2.10.0)",
        "│  │  └─ mindspore.mint.level  (function, mindspore 2.10.0)",
        "│  └─ npu::npu_level  (schema, op-plugin 26.1.0)",
        "│     └─ torch_npu.npu_level  (function, torch-npu 2.8.0)",
        "└─ aclnnLevelV2  (aclnn function, cann 9.1.0)",
        "   └─ npu::npu_level  (schema, op-plugin 26.1.0, as above)",
    ]
    assert "aclnnLevelV2" not in stack("Level", "--release", "cann==9.0.0")


def test_an_internal_caller_is_shown_only_on_the_way_to_another(stack):
    helpers = [function(f"demo._{name}", calls=("demo.f",)) for name in ("used", "unused")]
    functions = [function("demo.f"), function("demo.g", calls=("demo._used",))]
    text = stack("demo.f", within=[snapshot("1.0", *helpers, *functions)])
    assert "demo._used" in text and "demo.g" in text and "demo._unused" not in text


def test_a_project_with_a_kernel_of_its_own_calls_that_one(stack):
    own = [aclnn("aclnnOwnLevel", "Level"), kernel("Level", ascend910_93=[HALF])]
    catalog = [*ascend.cann(), snapshot("1.0", *own, project="serve")]
    down = stack("aclnnOwnLevel", within=catalog)
    assert "Level  (kernel, serve 1.0)" in down and "cann" not in down
    assert "aclnnOwnLevel" not in stack("Level", "--project", "cann", within=catalog)


def test_a_missing_project_comes_with_the_command_that_adds_it(stack):
    text = stack("torch.blend", within=[ascend.torch()])
    assert "op-plugin is not in the catalog" in text and "--project op-plugin" in text
    text = stack("torch.blend", within=[ascend.op_plugin()])
    assert "aclnnBlend" in text and "--project cann --part ops-nn" in text
    assert "opcat ingest pypi:mindspore" in stack("mint.level", within=[], status=1)


def test_op_plugin_alone_answers_for_a_name_of_torch_npu(stack):
    assert "aclnnLevel" in stack("torch_npu.npu_level", within=[ascend.op_plugin()])


def test_an_unknown_link_says_so(stack):
    assert "op-plugin 26.1.0 has no code of its own for it" in stack("torch.fold")
    (only,) = json.loads(stack("aten::fold", "--format", "json"))
    assert (only["calls"], only["unknown"]["reason"]) == (None, "ABSENT")


def test_a_wheel_for_another_platform_has_no_links(stack):
    windows = ascend.mindspore(build="cp311-cp311-win_amd64")
    assert "only the Linux wheel" in stack("mint.level", within=[windows])


def test_a_line_of_pytorch_that_the_plugin_leaves_out_is_named(stack):
    catalog = [*ascend.whole_stack(), ascend.torch("2.1.2")]
    assert "PyTorch 2.1" not in stack("torch.blend", within=catalog)
    assert "op-plugin 26.1.0 does not list it for PyTorch 2.1." in stack(
        "torch.blend", "--release", "torch==2.1.2", within=catalog
    )


def test_pre_releases_and_releases_that_cannot_tell_are_passed_over(stack):
    beta = snapshot("9.2.0b1", aclnn("aclnnLevel"), aclnn("aclnnNew"), project="cann")
    listed = snapshot("9.1.1", ascend.listed_kernel("Level"), project="cann", covers={})
    catalog = [*ascend.cann(), beta, listed]
    assert stack("aclnnLevel", within=catalog).count("cann 9.1.0") == 2
    assert "Level  (kernel, cann 9.1.0)" in stack("Level", within=catalog)
    assert "cann 9.2.0b1" in stack("aclnnNew", within=catalog)


def test_a_caller_that_its_newest_release_dropped_is_left_out(stack):
    older = snapshot("7.0", ascend.schema("npu::gone", calls=("aclnnLevel",)), project="op-plugin")
    newest = replace(ascend.op_plugin(), coverage=Coverage({"": True}, frozenset([Fact.KERNELS])))
    catalog = [*ascend.cann(), older, newest]
    assert "npu::gone" not in stack("aclnnLevel", within=catalog)
    assert "npu::gone" in stack("aclnnLevel", "--release", "op-plugin==7.0", within=catalog)


def test_functions_that_call_each_other_end(stack):
    pair = [function("demo.a", calls=("demo.b",)), function("demo.b", calls=("demo.a",))]
    assert "demo.a  (function, demo 1.0, as above)" in stack("a", within=[snapshot("1.0", *pair)])


def test_a_chain_without_end_is_cut(stack):
    chain = [function(f"demo.f{n}", calls=(f"demo.f{n + 1}",)) for n in range(2_000)]
    assert "more than one stack shows" in stack("f1000", within=[snapshot("1.0", *chain)])


@pytest.mark.parametrize(
    ("pins", "status", "message"),
    [
        (["9.0.0"], 2, "PROJECT==VERSION"),
        (["cann==9.0.0", "CANN==9.1.0"], 2, "two releases of cann"),
        (["cann==7"], 1, "it has 9.0.0, 9.1.0"),
        (["can==9.0.0"], 1, "no project can"),
    ],
)
def test_a_bad_release_names_the_cause(stack, pins, status, message):
    assert message in stack("Level", *(f"--release={pin}" for pin in pins), status=status)


def test_more_releases_cost_no_more_statements(database, opcat):
    def statements():
        made = []

        def note(*arguments):
            made.append(arguments[2])

        event.listen(Engine, "before_cursor_execute", note)
        opcat("stack", "npu::npu_level")
        event.remove(Engine, "before_cursor_execute", note)
        return len(made)

    record(database, *ascend.whole_stack())
    few = statements()
    record(database, *(snapshot(f"8.{n}", aclnn("aclnnLevel"), project="cann") for n in range(30)))
    assert statements() == few


def test_one_frameworks_release_leaves_out_the_others_namesake(stack):
    namesake = snapshot("2.10.0", function("mindspore.blend"), project="mindspore")
    catalog = [ascend.torch(), namesake]
    assert "mindspore.blend" in stack("blend", within=catalog)
    assert "mindspore" not in stack("blend", "--release", "torch==2.8.0", within=catalog)


def test_a_caveat_is_given_only_where_it_applies(stack):
    assert "may cast" not in stack("Level", "--project", "cann")
    assert stack("torch.blend").count("may cast") == 1
    assert "not named" not in stack("Level", "--project", "cann", "--target", "310p")
