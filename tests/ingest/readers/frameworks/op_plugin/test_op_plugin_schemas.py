"""op-plugin's schemas, their lines of PyTorch, and their links to aclnn."""

import json

import pytest

from catalog.model.errors import BadInput
from catalog.model.ops.definition import Claim
from catalog.model.releases.coverage import Coverage
from ingest.readers.frameworks.op_plugin.schemas import TREE_READER
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree

YAML = "op_plugin/config/op_plugin_functions.yaml"
FUNCTIONS = """\
all_version: [v2.1, v2.9, v2.10]
official:
  - func: blend(Tensor self) -> Tensor
    op_api: all_version
    gen_opapi:
      structured_inherit: blend.out
  - func: blend.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    acl_op: v2.1
    op_api: [ v2.9, newest ]
    gen_opapi:
      cpu_scalar_op:
        - param: self
          exec: aclnnBlends
      exec: aclnnBlend, self, out
  - func: fold(Tensor self) -> Tensor
    acl_op: v2.1, v2.9
  - func: fold(Tensor self, int times=1) -> Tensor
    acl_op: v2.10
custom:
  - func: npu_level(Tensor self) -> Tensor
    op_api: [v2.1, v2.9]
symint:
  - func: npu_level(Tensor self) -> Tensor
    op_api: all_version
unsupported:
  - func: tilt
"""


def read(files, project="op-plugin"):
    tree = Tree.of(project, {path: text.encode() for path, text in files.items()})
    reading = TREE_READER.read(tree, Reading({}, Coverage({})))
    return reading and {path: entry.definition for path, entry in reading.entries.items()}


def calls(schemas, *sources):
    entries = "".join(f"  - func: {each}\n    op_api: all_version\n" for each in schemas)
    files = {
        f"op_plugin/ops/opapi/File{number}.cpp": f"namespace op_api {{\n{text}\n}}"
        for number, text in enumerate(sources)
    }
    found = read({YAML: f"all_version: [v2.1]\nofficial:\n{entries}", **files})
    return {path.removeprefix("aten::"): each.calls for path, each in found.items()}


@pytest.mark.parametrize("text", [FUNCTIONS, "\ufeff" + FUNCTIONS.replace("\n", "\r\n\r\n")])
def test_sections_give_namespaces_and_each_entry_its_lines(text):
    assert {path: (each.claim, each.targets) for path, each in read({YAML: text}).items()} == {
        "aten::blend": (Claim.IMPLEMENTED, ("torch-2.1", "torch-2.10", "torch-2.9")),
        "aten::blend.out": (Claim.IMPLEMENTED, ("torch-2.1", "torch-2.10", "torch-2.9")),
        "aten::fold": (Claim.IMPLEMENTED, ("torch-2.1", "torch-2.10", "torch-2.9")),
        "npu::npu_level": (Claim.DEFINED, ("torch-2.1", "torch-2.9")),
    }


def test_a_schema_that_differs_between_lines_has_the_newest_signature():
    assert read({YAML: FUNCTIONS})["aten::fold"].signatures[0].text == "(self, times=1)"


def test_generated_code_calls_what_the_entry_or_its_delegate_names():
    found = read({YAML: FUNCTIONS})
    assert found["aten::blend"].calls == ("aclnnBlend", "aclnnBlends")
    assert found["aten::blend.out"].calls == ("aclnnBlend", "aclnnBlends")


def test_a_likeness_of_names_is_no_link():
    code = "namespace op_api { at::Tensor other(at::Tensor x) { EXEC_NPU_CMD(aclnnLevel, x); } }"
    found = read({YAML: FUNCTIONS, "op_plugin/ops/opapi/Level.cpp": code})
    assert found["npu::npu_level"].calls is None


def test_each_overload_has_its_own_function():
    schemas = [
        "mix.Tensor(Tensor self, Tensor other) -> Tensor",
        "mix.Scalar(Tensor self, Scalar other) -> Tensor",
        "mix.out(Tensor self, SymInt[2] size, *, Tensor(a!) out) -> Tensor(a!)",
    ]
    code = """
    at::Tensor mix(const at::Tensor &self, const at::Tensor &y) { EXEC_NPU_CMD(aclnnMix, self); }
    at::Tensor mix(const at::Tensor &self, const at::Scalar &other) {
        // EXEC_NPU_CMD(aclnnOld, self);
        DO_COMPATIBILITY(aclnnChecked, acl_op::mix(self, self));
        EXEC_NPU_NO_FORMAT_CHECK_CMD(
            aclnnMixs, self);
    }
    at::Tensor &mix_out_symint(const at::Tensor &self, c10::SymIntArrayRef size, at::Tensor &out) {
        EXEC_NPU_CMD(aclnnMixInto, self);
    }"""
    assert calls(schemas, code) == {
        "mix.Tensor": ("aclnnMix",),
        "mix.Scalar": ("aclnnMixs",),
        "mix.out": ("aclnnMixInto",),
    }


def test_helpers_are_followed_but_not_the_private_ones_of_another_file():
    first = """
    template <typename T> static void launch(at::Tensor x) { EXEC_NPU_CMD(aclnnNear, x); }
    at::Tensor mix(const at::Tensor &self) { launch<int>(self); shared(self); hidden(self); }"""
    second = """
    static void launch(at::Tensor x) { EXEC_NPU_CMD(aclnnOther, x); }
    namespace { void hidden(at::Tensor x) { EXEC_NPU_CMD(aclnnHidden, x); } }
    void shared(at::Tensor x, bool more = false) { EXEC_NPU_CMD(aclnnFar, x); shared(x); }"""
    assert calls(["mix(Tensor self) -> Tensor"], first, second) == {
        "mix": ("aclnnFar", "aclnnNear")
    }


def test_where_the_overload_cannot_be_told_only_what_all_launch_counts():
    code = """
    void run(at::Tensor x) { EXEC_NPU_CMD(aclnnBoth, x); EXEC_NPU_CMD(aclnnOne, x); }
    void run(at::Scalar x) { EXEC_NPU_CMD(aclnnBoth, x); }
    at::Tensor mix(const at::Tensor &self) { run(pick<int, 2>(self, 1)); }
    at::Tensor sure(const at::Tensor &self) { run(self); }"""
    found = calls(["mix(Tensor self) -> Tensor", "sure(Tensor self) -> Tensor"], code)
    assert found == {"mix": ("aclnnBoth",), "sure": ("aclnnBoth", "aclnnOne")}


def test_a_function_that_hands_its_work_to_another_operator_calls_what_that_does():
    code = """
    at::Tensor order(const at::Tensor &self, int64_t dim) { EXEC_NPU_CMD(aclnnOrder, self); }
    at::Tensor rank(const at::Tensor &self) { return std::get<1>(at::order(self)); }"""
    assert calls(["rank(Tensor self) -> Tensor"], code) == {"rank": ("aclnnOrder",)}


def test_older_releases_have_a_file_for_each_line():
    entry = "official:\n - func: mix(Tensor self) -> Tensor\n   impl_ns: acl_op, op_api\n"
    files = {YAML.replace("config", f"config/{line}"): entry for line in ("v1r11", "v2r1")}
    code = "namespace op_api { at::Tensor mix(at::Tensor x) { EXEC_NPU_CMD(aclnnMix, x); } }"
    (found,) = read({**files, "op_plugin/ops/base_ops/opapi/Mix.cpp": code}).values()
    assert (found.targets, found.calls) == (("torch-1.11", "torch-2.1"), ("aclnnMix",))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[v2.1, v2.9]", "[v2.1]", "line 21: expected a range"),
        ("acl_op: v2.10", "acl_op: latest", "line 18: 'latest' is not a PyTorch line"),
        ("fold(Tensor self) ->", "fold(Tensor self ->", "line 15: .* is not a schema"),
        ("- func: blend(", "- fun: blend(", "line 3: expected an entry"),
    ],
)
def test_a_bad_entry_is_refused_by_its_line(old, new, message):
    with pytest.raises(BadInput, match=message):
        read({YAML: FUNCTIONS.replace(old, new)})


def test_the_repository_is_not_a_release_of_torch_npu():
    with pytest.raises(BadInput, match="--project op-plugin"):
        read({YAML: FUNCTIONS}, "torch-npu")


@pytest.mark.parametrize("project", [(), ("--project", "torch-npu")])
def test_the_file_alone_is_a_part_of_torch_npu_and_removes_nothing(opcat, tmp_path, project):
    file = tmp_path / "functions.yaml"
    for release, text in [("2.1", FUNCTIONS), ("2.2", FUNCTIONS.replace("npu_level", "npu_tilt"))]:
        file.write_text(text)
        said = opcat("ingest", file, "--release", release, *project).stdout
        assert f"torch-npu {release}" in said
        assert "part of the release" in said
    answer = opcat("when", "npu::npu_level").stdout
    assert "torch-npu 2.1" in answer
    assert "removed" not in answer


@pytest.mark.parametrize("order", [1, -1])
def test_the_schemas_stand_beside_the_allowlist_of_the_same_release(opcat, tmp_path, order):
    names = json.dumps({"torch_npu": {"v2.1": ["npu_level"], "all_version": []}})
    for name, text in [("functions.yaml", FUNCTIONS), ("allowlist.json", names)][::order]:
        (tmp_path / name).write_text(text)
        opcat("ingest", tmp_path / name, "--release", "26.1.0", "--project", "OP_Plugin")
    assert "declared public" in opcat("when", "torch_npu.npu_level").stdout
    assert "was already there in op-plugin 26.1.0" in opcat("when", "npu::npu_level").stdout
