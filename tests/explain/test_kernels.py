import pytest

from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from tests.support import ascend
from tests.support.snapshots import snapshot


def kernel(name, **chips):
    """Each chip with the dtypes that `x` takes there."""
    dtypes = {
        chip: Dtypes(("x", "index"), tuple((each, "int64") for each in taken.split()))
        for chip, taken in chips.items()
    }
    return Definition(OpKind.KERNEL, name, targets=tuple(sorted(chips)), dtypes=dtypes)


def aclnn(name, *calls):
    return Definition(OpKind.C_API, name, calls=calls or None)


def refused(function, dtype):
    return f"call {function} failed, detail:EZ1001: self not implemented for {dtype}, should be"


@pytest.fixture
def first(explainer):
    both = [aclnn("aclnnSilu", "Swish"), aclnn("aclnnAbs"), kernel("Abs", ascend950="bfloat16")]
    old = kernel("Swish", ascend910b="float16", ascend310p="float16")
    new = kernel("Swish", ascend910b="float16 bfloat16", ascend310p="float16", ascend950="float16")
    return explainer(
        snapshot("9.0.0", *both, old, project="cann"),
        snapshot("9.1.0", *both, new, aclnn("aclnnSgd"), project="cann"),
    )


def test_an_aclnn_function_needs_the_release_that_has_it(first):
    found = first("aclnnSgd or aclnnSgdGetWorkspaceSize not in libopapi.so")
    assert found["specifier"] == ">=9.1.0"
    assert found["summary"].endswith("It needs CANN 9.1.0 or later.")


def test_an_unrecorded_aclnn_function_is_not_said_never_to_have_existed(first):
    assert "another project" in first("aclnnNew not in libopapi.so")["doubt"]


def test_a_dtype_is_told_by_chip_and_pinned_only_for_a_chip_that_gains_it(first):
    error = refused("aclnnSilu", "DT_BFLOAT16")
    found = first(error)
    assert (found["path"], found["subject"], found["specifier"]) == ("Swish", "bfloat16", None)
    assert "take bfloat16 on ascend910b (Atlas A2) since 9.1.0" in found["summary"]
    assert first(f"Ascend910B3\n{error}")["specifier"] == ">=9.1.0"
    on_310p = first(f"310P3\n{error}")
    assert on_310p["specifier"] is None
    assert "(Atlas inference series) it takes float16." in on_310p["summary"]


def test_another_parameters_dtype_does_not_count(first):
    assert "No recorded release" in first(refused("aclnnSilu", "DT_INT64"))["summary"]


def test_a_kernel_is_never_guessed_from_the_name_of_a_function(first):
    assert "no source states" in first(refused("aclnnAbs", "DT_BFLOAT16"))["doubt"]


def test_a_chip_without_a_kernel(first):
    gained = first("socVersion [ascend950] does not support opType [Swish]")
    assert (gained["subject"], gained["specifier"]) == ("ascend950", ">=9.1.0")
    silent = first("socVersion [ascend910b] does not support opType [Abs]")
    assert silent["specifier"] is None
    assert "no recorded release states it" in silent["summary"]
    assert "unsupported" not in silent["summary"]


def test_the_answer_is_about_the_argument_that_the_error_names(explainer):
    lists = (ParameterDtypes("x", ("float16",)), ParameterDtypes("y", ("float32", "int64")))
    quant = ascend.aclnn("aclnnQuant", "Swish", parameter_dtypes={"ascend910b": lists})
    swish = kernel("Swish", ascend910b="float16")
    first = explainer(snapshot("9.0.0", quant, swish, project="cann"))
    error = "Ascend910B3 " + refused("aclnnQuant", "DT_FLOAT16")
    found = first(error.replace("self", "Tensor y"))
    assert (found["path"], found["specifier"]) == ("aclnnQuant", None)
    assert "the argument y of aclnnQuant" in found["summary"]
    assert "it takes float32, int64." in found["summary"] and "older" not in found["summary"]
    assert "the argument scale of" in first(error.replace("self", "Tensor scale"))["doubt"]


def test_a_function_that_a_package_ships_may_be_there_and_not_loaded(explainer):
    first = explainer(
        snapshot("0.1.0", aclnn("aclnnOld"), project="vllm-ascend"),
        snapshot("0.2.0", aclnn("aclnnOld"), aclnn("aclnnOwn"), project="vllm-ascend"),
    )
    error = "aclnnOwn or aclnnOwnGetWorkspaceSize not in libopapi.so"
    for paste in (error, f"vllm-ascend==0.2.0\n{error}"):
        assert first(paste)["specifier"] is None
        assert "may be there and not loaded" in first(paste)["summary"]
    assert first(f"vllm-ascend==0.1.0\n{error}")["specifier"] == ">=0.2.0"


def test_a_chip_that_a_functions_docs_rule_out_is_said_to_be(explainer):
    error = "call aclnnLevel failed, support for Ascend310P is not implemented"
    assert "Its docs rule out ascend310p" in explainer(*ascend.cann())(error)["summary"]
