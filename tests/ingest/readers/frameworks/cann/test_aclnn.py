import pytest

from catalog.model.ops.definition import OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.presence import Presence, look_up
from tests.support.kernel_sources import (
    DEF,
    STAGES,
    defined,
    header,
    implementation,
    l0op,
    op_def,
    read,
    table,
    table_path,
)

HEADER = "norm/mix/op_api/aclnn_mix.h"
PAGE = "norm/mix/docs/aclnnMix.md"
NO = "\N{MULTIPLICATION SIGN}"
COLON = "\N{FULLWIDTH COLON}"


def page(products="", name="aclnnMix", parameters="const aclTensor *x"):
    code = f"aclnnStatus {name}GetWorkspaceSize(\n  {parameters}, // (input)\n  {STAGES})"
    return f"# {name}\n\n## 产品支持情况\n\n{products}\n\n## 函数原型\n\n```cpp\n{code}\n```\n"


def function(files):
    return defined(files, "aclnnMix")


def test_a_pair_is_one_function_without_the_last_two_parameters():
    snapshot = read({HEADER: header(parameters="const aclTensor *x, /* a, b */ int64_t dim")})
    (found,) = (entry.definition for entry in snapshot.entries.values())
    assert (found.kind, found.defined_at, found.targets) == (OpKind.C_API, "aclnnMix", None)
    assert found.signatures[0].written(typed=True) == "(x: const aclTensor*, dim: int64_t, /)"


@pytest.mark.parametrize(
    ("written", "spelt"),
    [
        ("const  aclTensor\n* x", "const aclTensor*"),
        ("aclTensor const*x", "const aclTensor*"),
        ("aclTensor *const x", "aclTensor*"),
        ("const int64_t x", "int64_t"),
        ("int64_t * * x", "int64_t**"),
        ("const char x[]", "const char*"),
        ("unsigned int x", "unsigned int"),
        ("const aclScalar *", "const aclScalar*"),
    ],
)
def test_a_type_is_spelt_one_way(written, spelt):
    assert function({HEADER: header(parameters=written)}).signatures[0].parameters[0].type == spelt


def test_a_prototype_that_cannot_be_read_leaves_the_signature_unknown():
    snapshot = read({HEADER: header(parameters="aclTensor *x aclTensor *y")})
    assert snapshot.entries["aclnnMix"].definition.signatures is None
    assert HEADER in snapshot.source.warnings[0]


def test_a_function_of_one_stage_keeps_all_its_parameters():
    found = function({HEADER: "aclnnStatus aclnnMix(const aclIntArray *shape, uint64_t *size);"})
    assert found.signatures[0].text == "(shape, size, /)"


@pytest.mark.parametrize(
    "products",
    [
        f"|产品|是否支持|\n|-|-|\n| <term>Atlas A2 训练系列产品</term> | √ |\n"
        f"| Atlas 200I/500 A2 推理产品 | {NO} |\n|Atlas 推理系列产品|x|",
        f"<table><tr>\n<td>Atlas A2 训练系列产品</td>\n<td>✓</td></tr><tr><td>Atlas 200I/500 A2"
        f"</td>\n<td>{NO}</td></tr><tr><td>Atlas 推理系列产品</td><td>x</td></tr></table>",
        f"- Atlas A2 训练系列产品{COLON}支持\n- Atlas 200I/500 A2 推理产品{COLON}不支持\n"
        f"- Atlas 推理系列产品{COLON}不支持",
    ],
)
def test_a_page_says_which_chips_support_it_and_leaves_the_rest_unstated(products):
    found = function({PAGE: page(products)})
    assert (found.targets, found.unsupported) == (("ascend910b",), ("ascend310b", "ascend310p"))
    assert not found.states_target("ascend950") and found.signatures[0].documented


def test_a_header_outranks_the_prototype_on_a_page():
    found = function({PAGE: page("|Atlas A3|√|", parameters="int stale"), HEADER: header()})
    assert (found.targets, found.signatures[0].text) == (("ascend910_93",), "(x, /)")
    assert not found.signatures[0].documented


def test_a_page_with_only_a_title_shows_that_the_function_exists():
    assert function({PAGE: "# aclnnMix\n\nTo be written."}).signatures is None


def test_a_header_may_deprecate_one_function_of_several():
    notice = '__attribute__((deprecated("It will be " "replaced by the aclnnMixV2.")))\n'
    files = {HEADER: notice + header() + header("aclnnMixV2")}
    message = "It will be replaced by the aclnnMixV2."
    assert function(files).deprecation == Deprecation(message, "aclnnMixV2")
    assert defined(files, "aclnnMixV2").deprecated is False


LAYER_ZERO = {
    "math/blend/op_api/blend.cpp": l0op("Blend", "BlendV2"),
    "math/cast/op_api/cast.cpp": l0op("Cast", "Cast"),
    "norm/mix/op_api/mix.cpp": l0op("Mix", "Mix"),
    HEADER: header(),
    DEF: op_def(),
}


@pytest.mark.parametrize(
    ("before", "body", "calls"),
    [
        ("", "l0op::Blend(l0op::Cast(x));", ("BlendV2",)),
        ("static int Go(int x) { return Go(l0op::Blend(x)); }", "Go(x);", ("BlendV2",)),
        ("class P { int F(); };\nint P::F() { l0op::Blend(1); }", "make<P>();", ("BlendV2",)),
        ("", "x ? l0op::Blend(x) : l0op::Mix(x);", ("BlendV2", "Mix")),
        ("", "aclnnInnerMixGetWorkspaceSize(x);", ("Mix",)),
        ("", 'Log("l0op::Mix(x)"); /* l0op::Mix(x); */ Elsewhere(x);', None),
        ("", "l0op::Mix(l0op::Reshape(l0op::Elsewhere(x)));", ("Mix", "l0op.Elsewhere")),
    ],
)  # fmt: skip
def test_a_function_calls_what_its_source_launches_and_not_its_namesake(before, body, calls):
    source = implementation("aclnnMix", body, before)
    assert function({**LAYER_ZERO, "norm/mix/op_api/aclnn_mix.cpp": source}).calls == calls


def test_plumbing_counts_only_for_the_function_whose_job_it_is():
    files = {
        "math/cast/op_api/aclnn_cast.h": header("aclnnCast"),
        "math/cast/op_api/aclnn_cast.cpp": implementation("aclnnCast", "l0op::Cast(x);"),
    }
    assert defined(LAYER_ZERO | files, "aclnnCast").calls == ("Cast",)


def test_a_function_with_only_a_page_runs_the_kernel_of_its_folder():
    assert function({PAGE: page(), DEF: op_def(name="Blend")}).calls == ("Blend",)


@pytest.mark.parametrize(
    ("banner", "calls"), [("/* this file was generated automatically */", ("Mix",)), ("", None)]
)
def test_in_a_build_only_a_generated_header_shows_its_kernel(banner, calls):
    files = {table_path(): table("Mix"), "demo/op_api/include/aclnn_mix.h": banner + header()}
    assert function(files).calls == calls


def test_what_the_sources_mention_or_would_generate_is_never_absent():
    snapshot = read(
        {
            **LAYER_ZERO,
            "a/op_host/a_def.cpp": op_def(name="Fresh"),
            "a/op_graph/a_proto.h": "REG_OP(Declared)",
            "docs/op_api_list.md": "| [aclnnIndexed](a.md) |",
            "scripts/binary_config/modes.ini": "Tuned=fast\r\n",
            "scripts/binary_config/ascendc_config.json": '[{"name": "Listed"}]',
        }
    )
    for name in ("BlendV2", "aclnnFresh", "Declared", "aclnnIndexed", "Tuned", "Listed"):
        assert look_up(snapshot, name).presence is Presence.UNKNOWN, name
    assert look_up(snapshot, "aclnnNever").presence is Presence.ABSENT
