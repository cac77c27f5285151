"""Kernels from several sources of one release, and from one release to the next."""

import json

import pytest

from tests.support.kernel_sources import (
    DEF,
    header,
    implementation,
    l0op,
    op_def,
    table,
    table_path,
)
from tests.support.wheels import sdist_members, tarred, write_folder, write_wheel

PACKAGE = {"demo/__init__.py": ""}
BUILT = {**PACKAGE, table_path(): table("Mix"), "demo/op_api/include/aclnn_mix.h": header()}
SOURCES = {
    **PACKAGE,
    f"csrc/{DEF}": op_def(chips="ascend910b ascend950"),
    "csrc/norm/mix/op_api/mix.cpp": l0op("Mix", "Mix"),
    "csrc/new/op_host/new_def.cpp": op_def(name="Newest", chips="ascend950"),
}


def write_sdist(folder, version):
    path = folder / f"demo-{version}.tar.gz"
    path.write_bytes(tarred(sdist_members("demo", version, SOURCES)))
    return path


def changes(opcat, project):
    printed = opcat("changelog", project, "1.0", "2.0", "--format", "json").stdout
    return json.loads(printed)["changes"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_wheel_and_its_sdist_complete_each_other(opcat, tmp_path, order):
    for source in [write_wheel(tmp_path, "demo", "1.0", BUILT), write_sdist(tmp_path, "1.0")][
        ::order
    ]:
        opcat("ingest", source)
    assert "ascend910b, ascend950" in opcat("show", "Mix").stdout
    assert "kernel" in opcat("show", "Newest").stdout
    assert "aclTensor" in opcat("show", "aclnnMix").stdout


def test_another_kind_of_source_is_no_change(opcat, tmp_path):
    opcat("ingest", write_sdist(tmp_path, "1.0"), write_wheel(tmp_path, "demo", "2.0", BUILT))
    assert changes(opcat, "demo") == []


def test_a_wheel_without_tables_removes_no_kernel(opcat, tmp_path):
    opcat("ingest", write_wheel(tmp_path, "demo", "1.0", BUILT))
    opcat("ingest", write_wheel(tmp_path, "demo", "2.0", PACKAGE))
    assert changes(opcat, "demo") == []


def test_a_kernel_that_moves_between_parts_was_not_removed(opcat, tmp_path):
    held = {("1.0", "a"): "Mix A", ("1.0", "b"): "B", ("2.0", "a"): "A", ("2.0", "b"): "B Mix"}
    for (release, part), names in held.items():
        files = {f"{name}/op_host/def.cpp": op_def(name=name) for name in names.split()}
        folder = write_folder(tmp_path / (part + release), files)
        opcat("ingest", folder, "--project", "cann", "--release", release, "--part", part)
    assert changes(opcat, "cann") == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_link_crosses_from_one_part_to_another(opcat, tmp_path, order):
    parts = {
        "nn": {
            "pick/op_api/aclnn_pick.h": header("aclnnPick"),
            "pick/op_api/aclnn_pick.cpp": implementation("aclnnPick", "l0op::Blend(x);"),
        },
        "math": {DEF: op_def(), "norm/mix/op_api/blend.cpp": l0op("Blend", "Mix")},
    }
    for part in list(parts)[::order]:
        folder = write_folder(tmp_path / part, parts[part])
        opcat("ingest", folder, "--project", "cann", "--release", "1.0", "--part", part)
    assert opcat("stack", "aclnnPick").stdout.splitlines()[1:3] == [
        "└─ l0op.Blend  (function, cann 1.0)",
        "   └─ Mix  (kernel, cann 1.0)",
    ]
    assert "aclnnPick" in opcat("stack", "Mix").stdout


def test_an_installed_toolkit_gives_its_own_kernels_and_neither_vendors_nor_python(opcat, tmp_path):
    tables = "op_impl/ai_core/tbe/config/ascend910b/aic-ascend910b-ops-info"
    files = {
        f"opp/built-in/{tables}-legacy.json": table("Old"),
        f"opp/built-in/{tables}-nn.json": table("Mix"),
        f"opp/vendors/other/{tables}.json": table("Theirs", Mix={}),
        "opp/built-in/op_impl/aicpu/aicpu_kernel/config/aicpu_kernel.json": '{"Cpu":{"opInfo":{}}}',
        "x86_64-linux/include/aclnnop/aclnn_mix.h": header(),
        "x86_64-linux/include/aclnnop/level2/aclnn_mix.h": header(),
        "python/site-packages/tbe/__init__.py": "def build(): ...",
    }
    folder = write_folder(tmp_path / "latest", files)
    printed = opcat("snapshot", folder, "--project", "cann", "--release", "8.5.0")
    assert sorted(json.loads(printed.stdout)["ops"]) == ["Cpu", "Mix", "Old", "aclnnMix"]
    assert printed.stderr == ""


def test_a_chip_is_not_lost_while_the_part_that_stated_it_is_unread(opcat, tmp_path):
    def ingest(release, part, files):
        folder = write_folder(tmp_path / (part + release), files)
        opcat("ingest", folder, "--project", "cann", "--release", release, "--part", part)

    for release in ("1.0", "2.0"):
        ingest(release, "nn", {DEF: op_def(chips="ascend950")})
    ingest("1.0", "toolkit", {table_path(): table("Mix", "Closed")})
    assert changes(opcat, "cann") == []
    ingest("2.0", "toolkit", {table_path(): table("Closed")})
    assert [(c["kind"], c["subject"]) for c in changes(opcat, "cann")] == [
        ("TARGET_REMOVED", "ascend910b")
    ]


@pytest.mark.parametrize(
    ("release", "target", "paths"),
    [
        ("1.0", "ascend950", ["Stale"]),
        ("2.0", "Ascend950", ["Fresh", "Stale"]),
        ("2.0", "Atlas A5", ["Fresh", "Stale"]),
        ("2.0", "ascend910_95", ["Fresh", "Stale"]),
    ],
)
def test_either_name_of_a_chip_lists_the_kernels_under_both(
    opcat, tmp_path, release, target, paths
):
    stale = {"name": "Stale", "compute_units": ["ascend910_95"]}
    fresh = {"name": "Fresh", "compute_units": ["ascend950"]}
    settings = tmp_path / "ascendc_config.json"
    settings.write_text(json.dumps({"1.0": [stale], "2.0": [stale, fresh]}[release]))
    opcat("ingest", settings, "--release", release)
    listing = f'release(version:"{release}"){{ops(target:"{target}"){{nodes{{path}}}}}}'
    answer = json.loads(opcat("query", f'{{project(name:"cann"){{{listing}}}}}').stdout)
    assert [op["path"] for op in answer["data"]["project"]["release"]["ops"]["nodes"]] == paths


def repository(folder, defined, built):
    files = {DEF: op_def(chips=defined)}
    if built:
        rows = [{"name": "Mix", "compute_units": built.split()}]
        files["scripts/kernel/binary_config/ascendc_config.json"] = json.dumps(rows)
    return write_folder(folder, files)


@pytest.mark.parametrize(
    ("built_before", "built", "expected"),
    [
        ("ascend950", "ascend950 mc62", []),
        ("ascend950", "ascend950", [("TARGET_REMOVED", "mc62")]),
        ("ascend950", "", []),
    ],
)
def test_a_kernel_has_a_chip_that_it_is_defined_or_built_for(
    opcat, tmp_path, built_before, built, expected
):
    releases = {"1.0": ("ascend950 mc62cm12a", built_before), "2.0": ("ascend950", built)}
    for version, chips in releases.items():
        folder = repository(tmp_path / version, *chips)
        opcat("ingest", folder, "--project", "cann", "--release", version)
    assert [(c["kind"], c["subject"]) for c in changes(opcat, "cann")] == expected
    assert ("built, not defined, for  mc62" in opcat("show", "Mix").stdout) == ("mc62" in built)


def test_a_chip_that_moves_to_the_ops_own_build_file_is_not_lost(opcat, tmp_path):
    old = repository(tmp_path / "old", "ascend950 mc62", "ascend950")
    new = repository(tmp_path / "new", "ascend950", "ascend950")
    build = "# COMPUTE_UNITS ascend310p\nadd_kernel_sources(\n COMPUTE_UNITS mc62\n AUTO_SYNC no)\n"
    write_folder(new, {DEF.partition("op_host")[0] + "op_kernel/CMakeLists.txt": build})
    changes = json.loads(opcat("diff", old, new, "--project", "cann", "--format", "json").stdout)
    assert changes["changes"] == []
