"""The dtypes of an aclnn function, from its page and from its C++."""

import pytest

from catalog.model.ops.support import takes
from tests.support.kernel_sources import STAGES, defined

PARAMETERS = "const aclTensor *self, const aclTensor *scale, aclTensor *out"
A2, INFERENCE = "<term>Atlas A2 训练系列产品</term>", "<term>Atlas 推理系列产品</term>"
TABLE = """
| 参数名 | 输入/输出 | 数据类型 |
| --- | --- | --- |
| self | 输入 | FLOAT、FLOAT16、BFLOAT16、DOUBLE |
| scale | 输入 | FLOAT |
| out | 输出 | 与self一致 |
"""
LISTS = """
static const std::initializer_list<DataType> OLD = {DataType::DT_FLOAT, DataType::DT_INT8};
static const std::initializer_list<DataType> NEW = {DataType::DT_FLOAT, DataType::DT_BF16};
"""
CHECK = "OP_CHECK_DTYPE_NOT_SUPPORT(self, {}, return ACLNN_ERR_PARAM_INVALID);"


def function(described="", checks=None, helpers=""):
    files = {
        "norm/mix/docs/aclnnMix.md": f"""## 产品支持情况
| {A2} | √ |
| {INFERENCE} | √ |
| <term>Atlas 训练系列产品</term> | \N{MULTIPLICATION SIGN} |
## 函数原型
```cpp
aclnnStatus aclnnMixGetWorkspaceSize({PARAMETERS}, {STAGES})
```
## aclnnMixGetWorkspaceSize
{described}
"""
    }
    if checks:
        files["norm/mix/op_api/aclnn_mix.cpp"] = f"""{LISTS}{helpers}
            aclnnStatus aclnnMixGetWorkspaceSize({PARAMETERS}, {STAGES}) {{
                {checks} return ACLNN_SUCCESS; }}"""
    return defined(files, "aclnnMix")


def verdicts(found, dtype, parameter="self"):
    return [takes(found, dtype, chip, parameter) for chip in ("910b", "310p")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_note_takes_a_dtype_from_one_product(end):
    note = f"- {INFERENCE}\N{FULLWIDTH COLON}不支持BFLOAT16。"
    found = function(f"{TABLE}\n{note}".replace("\n", end))
    assert verdicts(found, "bfloat16") == verdicts(found, "bfloat16", "out") == [True, False]
    assert verdicts(found, "float64") == [True, True]
    assert verdicts(found, "float16", "scale") == verdicts(found, "int8", None) == [False, False]


def test_a_product_that_is_crossed_out_takes_nothing_and_another_is_not_stated():
    found = function(TABLE)
    assert [takes(found, "float32", chip) for chip in ("910", "950")] == [False, None]


def test_a_product_may_have_a_list_of_its_own():
    found = function(f"{TABLE}\n- {INFERENCE}:self的数据类型支持FLOAT16、INT8。")
    assert verdicts(found, "int8") == [False, True]
    assert verdicts(found, "float32") == [True, False]


def test_an_older_page_says_it_in_bullets():
    found = function(
        "- self(aclTensor*, 计算输入):被处理的张量。\n"
        f"  - {A2}:数据类型支持FLOAT、BFLOAT16。\n"
        f"  - {INFERENCE}:数据类型支持FLOAT。"
    )
    assert verdicts(found, "bfloat16") == [True, False]
    assert verdicts(found, "float32", "scale") == [None, None]


def test_a_sentence_that_is_not_understood_leaves_its_product_unknown():
    found = function(f"{TABLE}\n- {INFERENCE}:self在小尺寸下可以是INT8。")
    assert verdicts(found, "int8") == [False, None]


def test_a_list_for_all_products_does_not_vouch_for_a_dtype_that_a_chip_lacks():
    assert verdicts(function(TABLE), "bfloat16") == [True, None]


@pytest.mark.parametrize(
    "test",
    [
        "GetCurrentPlatformInfo().GetSocVersion() == SocVersion::ASCEND910B",
        "GetCurrentPlatformInfo().GetCurNpuArch() == NpuArch::DAV_2201",
    ],
)
def test_the_code_chooses_a_list_by_chip(test):
    helper = f"static const auto& Listed() {{ if ({test}) {{ return NEW; }} return OLD; }}"
    found = function(checks=CHECK.format("Listed()"), helpers=helper)
    assert verdicts(found, "bfloat16") == [True, False]
    assert verdicts(found, "int8") == [False, True]


def test_what_the_code_refuses_is_refused_whatever_the_page_says():
    assert verdicts(function(TABLE, CHECK.format("OLD")), "float16") == [False, False]


def test_a_check_that_only_some_calls_reach_refuses_nothing():
    found = function(checks=f"if (IsSmall(scale)) {{ {CHECK.format('OLD')} }}")
    assert verdicts(found, "float16") == [None, None]


def test_code_that_is_not_followed_leaves_the_page_to_answer():
    assert verdicts(function(TABLE, CHECK.format("Elsewhere()")), "float16") == [True, True]
