"""MindSpore's primitives and the aclnn functions that its headers name."""

import pytest

from catalog.model.releases.coverage import EVERYTHING
from ingest.readers.frameworks.links.mindspore_headers import READER
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree
from tests.support.snapshots import function, primitive, snapshot

FOLDER = "mindspore/include/mindspore/ops/kernel/ascend/opapi/aclnn"


def kernel_class(name, function, base="AclnnKernelMod", body=""):
    own = f'{name}() : {base}(std::move("{function}")) {{}}' if function else ""
    return f"class {name} : public {base} {{\n public:\n  {own}\n{body}\n}};\n"


def links(headers, *names, line_end="\n"):
    files = {
        f"{FOLDER}/{stem}_aclnn_kernel.h": text.replace("\n", line_end).encode()
        for stem, text in headers.items()
    }
    definitions = [primitive(f"mindspore.ops.gen.{name}") for name in names]
    aliases = {f"mindspore.ops.{name}": f"mindspore.ops.gen.{name}" for name in names}
    found = snapshot("1", *definitions, function("mindspore.nn.Level"), aliases=aliases).entries
    reading = READER.read(Tree.of("mindspore", files), Reading(found, EVERYTHING))
    return reading and {path: each.definition.calls for path, each in reading.entries.items()}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_path_of_a_primitive_gets_what_its_constructor_names(line_end):
    header = '// once "aclnnOld"\n' + kernel_class("LevelAscend", "aclnnLevelV2")
    assert links({"level": header}, "Level", "Other", line_end=line_end) == {
        "mindspore.ops.gen.Level": ("aclnnLevelV2",),
        "mindspore.ops.Level": ("aclnnLevelV2",),
    }


def test_further_functions_of_a_class_count_but_comments_and_messages_do_not():
    body = """DEFINE_GET_WORKSPACE_FOR_OPS(aclnnSpread, Spread)
        void Run() { op_type_ = "aclnnLevelLong"; /* "aclnnGone" */ Log("For aclnnSaid, no"); }"""
    found = links({"level": kernel_class("LevelAclnnKernelMod", "aclnnLevel", body=body)}, "Level")
    assert found["mindspore.ops.Level"] == ("aclnnLevel", "aclnnLevelLong", "aclnnSpread")


def test_a_class_that_names_nothing_runs_its_base():
    headers = {
        "level": kernel_class("LevelAscend", "aclnnLevel"),
        "level_like": kernel_class("LevelLikeAscend", None, "level::LevelAscend"),
        "loop": kernel_class("LoopAscend", None, "LoopAscend"),
    }
    found = links(headers, "LevelLike", "Loop")
    assert found["mindspore.ops.LevelLike"] == ("aclnnLevel",)
    assert "mindspore.ops.Loop" not in found


def test_a_class_that_is_spelt_otherwise_belongs_to_the_primitive_of_its_header():
    found = links(
        {"toppick_ext": kernel_class("TopPickAscend", "aclnnTop")}, "Toppick", "TopPickExt"
    )
    assert set(found) == {"mindspore.ops.gen.TopPickExt", "mindspore.ops.TopPickExt"}


def test_a_wheel_without_headers_leaves_the_links_unknown():
    assert links({}, "Level") is None
