"""A kernel's dtypes by chip, and the stack on any op's page."""

from dataclasses import replace

import pytest

from tests.support import ascend
from tests.support.ascend import HALF, SINGLE, kernel
from tests.support.snapshots import function, record, snapshot

LEVEL = "/projects/cann/ops/Level"


@pytest.fixture
def stack(database):
    record(database, *ascend.whole_stack())


def dtypes(page):
    """As a screen reader is told it."""
    return {
        row.th.get_text(): [
            cell.span["aria-label"] if cell.span else cell.get_text() for cell in row.select("td")
        ]
        for row in page.select(".dtypes tbody tr:not(.group)")
    }


def test_the_grid_has_dtypes_against_chips_and_since_when(stack, visit):
    page = visit(LEVEL)
    assert page.texts(".dtypes thead th") == [
        "ascend310pAtlas inference series",
        "ascend910bAtlas A2",
        "ascend950",
    ]
    assert page.texts(".dtypes .group") == ["x, y"]
    assert dtypes(page) == {
        "bfloat16": ["no", "since 9.1.0", "no"],
        "float16": ["yes", "yes", "yes"],
        "float32": ["no", "lost in 9.1.0", "no"],
    }
    assert dtypes(visit(LEVEL, release="9.0.0"))["float32"] == ["no", "yes", "no"]


def test_each_release_says_what_it_changed_and_a_new_name_is_no_change(stack, visit):
    assert visit(LEVEL).texts(".revisions > *") == [
        "9.1.0",
        "ascend910b: x, y gained bfloat16; x, y lost float32 after 9.0.0",
    ]


def test_a_chip_that_is_not_stated_is_neither_lost_nor_unsupported(database, visit):
    both, one = kernel("K", a1=[HALF], b1=[HALF]), kernel("K", a1=[HALF], b1=None)
    again = kernel("K", a1=[HALF], b1=[HALF, SINGLE])
    record(database, *(snapshot(str(n), each) for n, each in enumerate([both, one, again], 1)))
    page = visit("/op/K", release="2")
    assert dtypes(page) == {"float16": ["yes", "not stated"]}
    assert page.texts(".revisions dd") == [
        "b1: x, y gained float32 after 1",
        "b1: dtypes no longer stated after 1",
    ]


def test_a_kernel_needs_a_release_where_a_package_has_a_pin(stack, visit):
    assert visit("/op/aclnnLevelV2").words(".pin") == "It needs CANN 9.1.0 or later."


def test_the_stack_is_a_picture_whose_links_lead_to_each_layer(stack, visit):
    page = visit("/projects/torch-npu/ops/torch_npu.npu_level")
    assert page.texts("#calls .path") == [
        "npu::npu_level",
        *["aclnnLevel", "Level"],
        *["aclnnLevelV2", "Level"],
    ]
    assert "x, y: bfloat16, float16" in page.texts("#calls .chips dd")
    below = visit(page.link("Level"))
    assert "mindspore.mint.level" in below.texts("#callers .path")


def test_the_stack_follows_the_release_that_is_shown(stack, visit):
    assert "cann 9.0.0" in visit("/op/aclnnLevel", release="9.0.0").words("#calls li")


def test_the_picture_says_where_the_way_ends_and_how_to_go_on(database, visit):
    record(database, ascend.op_plugin())
    page = visit("/op/npu_level")
    assert "cann is not in the catalog" in page.words("#calls .gap")
    assert "--part ops-nn" in page.words("#stack pre")


def test_of_many_callers_the_direct_ones_are_shown_and_the_others_folded(database, visit):
    direct = function("demo.direct", calls=("K",))
    above = (function(f"demo.f{number}", calls=("demo.direct",)) for number in range(20))
    record(database, snapshot("1", kernel("K", a1=[HALF]), direct, *above))
    page = visit("/op/K")
    assert page.words("#callers h3") == "May be called by 21 ops"
    assert page.texts("#callers .tree > ul > li > .box .path") == ["demo.direct"]
    assert page.texts("#callers details:not([open]) > summary") == ["May be called by 20 ops"]


def test_chips_whose_dtypes_are_stated_come_first(database, visit):
    record(database, snapshot("1", kernel("K", a1=None, b1=[HALF])))
    assert visit("/op/K").texts(".dtypes thead th") == ["b1", "a1"]


@pytest.mark.parametrize(
    "page", ["/projects/cann/ops/aclnnBlend", "/projects/torch/ops/torch.blend"]
)
def test_an_aclnn_function_and_an_op_above_it_have_a_grid(database, visit, page):
    stated = ascend.taking(ascend310p="float16", ascend910b="bfloat16 float16")
    stated["targets"] += ("ascend950",)
    blend = snapshot("9.0", ascend.aclnn("aclnnBlend", **stated), project="cann")
    record(database, blend, ascend.torch(), ascend.op_plugin())
    assert dtypes(visit(page)) == {
        "bfloat16": ["no", "yes", "not stated"],
        "float16": ["yes", "yes", "not stated"],
    }


def test_pages_say_which_releases_go_together(database, visit):
    paired = replace(ascend.torch_npu(), pairings={"2.8.0": {"cann": "8.5.0", "torch": "2.8.0"}})
    record(database, paired, ascend.torch(), ascend.op_plugin(), *ascend.cann())
    release = visit("/projects/torch-npu/releases/2.8.0")
    assert release.texts("#goes-with") == ["Goes with cann 8.5.0, torch 2.8.0"]
    assert release.texts("#goes-with a") == ["torch 2.8.0"]
    assert visit("/projects/torch-npu").texts('[data-label="goes with"]') == [
        "cann 8.5.0, torch 2.8.0"
    ]
    notes = " ".join(visit("/projects/torch/ops/torch.blend").texts(".note"))
    assert "goes with cann 8.5.0, which is not in the catalog; the nearest, 9.0.0, is used" in notes
