"""One name for a chip, a dtype or a path, however it is written."""

import pytest

from catalog.frameworks.chips import target_key
from catalog.model.ops.aliases import meanings
from catalog.model.ops.dtypes import dtype_name


@pytest.mark.parametrize(
    ("key", "spellings"),
    {
        "ascend910b": [
            "910b",
            "Ascend910B",
            "Ascend910B1",
            "Ascend910B4-1",
            "Atlas A2",
            "Atlas 800T A2",
        ],
        "ascend910": ["Ascend910A", "910", "Atlas training series"],
        "ascend910_93": ["Atlas A3", "Ascend910_9391", "910_93", "Atlas 900 A3 SuperPoD"],
        "ascend310p": ["Ascend310P3", "Atlas inference series", "Atlas 300I Duo", "310P"],
        "ascend310b": ["Atlas 200I DK A2", "Atlas 200I/500 A2", "Atlas 500 A2"],
        "ascend950": ["ascend910_95", "Ascend950", "Ascend 950PR", "Atlas A5"],
        "mc62": ["mc62cm12a", "MC62"],
        "a30": ["A30"],
        "cpu": ["CPU", " cpu "],
        "ascend": ["Ascend"],
    }.items(),
)
def test_a_chip_has_one_key(key, spellings):
    assert set(map(target_key, spellings)) == {key}


def test_a_dtype_is_spelt_as_in_pytorch():
    assert set(map(dtype_name, ["bf16", "DT_BF16", "ge::DT_BF16", "torch.bfloat16"])) == {
        "bfloat16"
    }
    assert list(map(dtype_name, ["float", "FP16", "DT_INT4"])) == ["float32", "float16", "int4"]
    assert dtype_name("torch.float8_e8m0fnu") == dtype_name("DT_FLOAT8_E8M0")
    assert dtype_name("torch.float4_e2m1fn_x2") == dtype_name("DT_FLOAT4_E2M1")


def test_aliases_and_the_dispatcher_lead_to_paths():
    assert meanings("F.relu")[0] == "torch.nn.functional.relu"
    assert meanings("torch.ops.aten.add.Tensor") == ["aten::add.Tensor"]
    assert meanings("aten.relu.default") == meanings("torch.ops.aten.relu") == ["aten::relu"]
    assert meanings("torch.ops.load_library") == meanings("F") == meanings("torch.relu") == []
