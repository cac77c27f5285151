"""Each form of error, as the real program words it."""

import pytest

from catalog.compat.reference import Arguments
from catalog.explain.reading import symptoms as s
from catalog.explain.reading.forms import FORMS
from catalog.explain.reading.paste import Paste

KEYWORD = s.UnexpectedKeyword("verbose")
PYTHON = {
    "No module named 'torch.nn.attention'": s.NoModule("torch.nn.attention"),
    "No module named 'torch.nn'; 'torch' is not a package": s.HalfImported("torch"),
    "cannot import name 'GradScaler' from 'torch.amp' (/v/torch/amp/__init__.py)": s.NoName(
        "torch.amp", "GradScaler"
    ),
    "cannot import name 'nn' from partially initialized module 'torch' (most likely due to a "
    "circular import)": s.HalfImported("torch"),
    "partially initialized module 'torch' has no attribute 'xpu'": s.HalfImported("torch"),
    # Since 3.13.
    "partially initialized module 'torch' from '/a/torch.py' has no attribute 'xpu'": (
        s.HalfImported("torch")
    ),
    "module 'torch' has no attribute 'xpu' (consider renaming '/a/torch.py' if it has the same "
    "name as a library you intended to import)": s.HalfImported("torch"),
    "module 'torch' has no attribute 'xpu'. Did you mean: 'cpu'?": s.NoName("torch", "xpu"),
    "has no attribute 'names'": s.NoMember("names"),
    "cannot import name 'GradScaler'": s.NoMember("GradScaler"),
    "'Tensor' object has no attribute 'names'": s.NoMember("names", "Tensor"),
    "type object 'Module' has no attribute 'mtia'. Did you mean: 'meta'?": s.NoMember(
        "mtia", "Module", "meta"
    ),
    # An enum, before 3.12.
    "AttributeError: OVERRIDEABLE": s.NoMember("OVERRIDEABLE"),
    # Before 3.10, since 3.10, and since 3.13.
    "__init__() got an unexpected keyword argument 'verbose'": s.BadCall("__init__", KEYWORD),
    "StepLR.__init__() got an unexpected keyword argument 'verbose'": s.BadCall(
        "StepLR.__init__", KEYWORD
    ),
    "f() got an unexpected keyword argument 'verbose'. Did you mean 'verbos'?": s.BadCall(
        "f", KEYWORD
    ),
    "'verbose' is an invalid keyword argument for Unpickler()": s.BadCall("Unpickler", KEYWORD),
    "f() got some positional-only arguments passed as keyword arguments: 'verbose'": s.BadCall(
        "f", KEYWORD
    ),
    "torch.get_num_threads() takes no keyword arguments": s.BadCall(
        "torch.get_num_threads", s.NoOverloadFits(), compiled=True
    ),
    "StepLR.__init__() takes from 3 to 5 positional arguments but 6 were given": s.BadCall(
        "StepLR.__init__", s.WrongCount(6, 5)
    ),
    "f() takes 1 positional argument but 2 positional arguments (and 1 keyword-only argument) "
    "were given": s.BadCall("f", s.WrongCount(2, 1)),
    "torch.is_autocast_enabled() takes no arguments (1 given)": s.BadCall(
        "torch.is_autocast_enabled", s.WrongCount(1, 0), compiled=True
    ),
    "Sampler() takes no arguments": s.BadCall("Sampler.__init__", s.NoOverloadFits()),
    "f() missing 3 required positional arguments: 'a', 'b', and 'c'": s.BadCall(
        "f", s.MissingArguments(("a", "b", "c"))
    ),
    "f() missing 1 required keyword-only argument: 'a'": s.BadCall("f", s.MissingArguments(("a",))),
    "softmax() got multiple values for argument 'dim'": s.BadCall("softmax", s.GivenTwice("dim")),
    # From inspect.Signature.bind.
    "TypeError: too many positional arguments": s.BadCall("", s.NoOverloadFits()),
    "TypeError: missing a required argument: 'a'": s.BadCall("", s.MissingArguments(("a",))),
}
RELU = "Declaration: aten::relu(Tensor self) -> Tensor"
PYTORCH = {
    "any() received an invalid combination of arguments - got (Tensor, dim=list), but expected "
    "one of:\n * (Tensor input, *, Tensor out)": s.BadCall(
        "any", s.NoOverloadFits(Arguments(("Tensor",), (("dim", "list"),))), compiled=True
    ),
    "cumsum(): argument 'dim' (position 2) must be int, not str": s.BadCall(
        "cumsum", s.WrongType("dim", "str"), compiled=True
    ),
    'cumsum() missing 1 required positional arguments: "dim"': s.BadCall(
        "cumsum", s.MissingArguments(("dim",))
    ),
    "torch._dynamo.config.recompile_limit does not exist": s.NoName(
        "torch._dynamo.config", "recompile_limit"
    ),
    "'_OpNamespace' 'aten' object has no attribute 'rms_norm'": s.NoOperator("rms_norm", "aten"),
    "The underlying op of 'aten.any' has no overload name 'dims'": s.NoOperator(
        "any", "aten", "dims"
    ),
    "operator torchvision::nms does not exist": s.NoOperator("nms", "torchvision"),
    "Could not find schema for aten::rms_norm.": s.NoOperator("rms_norm", "aten"),
    "No such operator aten::rms_norm": s.NoOperator("rms_norm", "aten"),
    "Unknown keyword argument 'verbose' for operator 'aten::relu'. Schema: aten::relu(": (
        s.BadOperatorCall("aten::relu", KEYWORD)
    ),
    f"aten::relu() expected at most 1 argument(s) but received 2 argument(s). {RELU}": (
        s.BadOperatorCall("aten::relu", s.TooManyInAll(2))
    ),
    f"aten::relu() takes 1 positional argument(s) but 2 was/were given.  {RELU}": (
        s.BadOperatorCall("aten::relu", s.WrongCount(2, 1))
    ),
    f"aten::relu() is missing value for argument 'self'. {RELU}": s.BadOperatorCall(
        "aten::relu", s.MissingArguments(("self",))
    ),
    "aten::all() Expected a value of type 'int' for argument 'dim' but instead found type 'list'": (
        s.BadOperatorCall("aten::all", s.WrongType("dim", "list"))
    ),
    "Argument 'dim' specified both as positional and keyword argument. Schema: aten::cumsum(": (
        s.BadOperatorCall("aten::cumsum", s.GivenTwice("dim"))
    ),
    "This function was deprecated since version 1.9 and is now removed.": s.Removed(),
}
MINDSPORE = {
    "The 'Dense' object has no attribute 'foo'.": s.NoMember("foo", "Dense"),
    "AttributeError: External object has no attribute imag": s.NoMember("imag"),
    "RuntimeError: Got an unexpected keyword argument 'verbose'": s.BadCall("", KEYWORD),
    'Failed calling sum with "sum(int, dim=int)".': s.BadCall(
        "sum", s.NoOverloadFits(Arguments(("int",), (("dim", "int"),))), compiled=True
    ),
    "For primitive[BesselI0], the input number must be equal to 1, but got 2.": s.BadCall(
        "BesselI0.__call__", s.WrongCount(2, 1)
    ),
    "For Operator[Abs], the number of inputs should be less than or equal to 1, but got 2.": (
        s.BadCall("Abs.__call__", s.WrongCount(2, 1))
    ),
    "The parameters number of the function is 2, but the number of provided arguments is 3.\n"
    "FunctionGraph ID : transpose_2": s.BadCall("transpose", s.WrongCount(3, 2)),
    "new_ones() missing 1 required positional argument: size.": s.BadCall(
        "new_ones", s.MissingArguments(("size",)), compiled=True
    ),
    "For 'Cell', the function construct requires 1 positional argument and 0 default argument, "
    "total 1, but got 2.": s.BadCall("construct", s.WrongCount(3, 2)),
    "Function S_Prim_EmptyLike's input length is not equal to Signature length.": s.BadCall(
        "EmptyLike.__call__", s.NoOverloadFits()
    ),
    "TypeError: match failed because incorrect keyword name: verbose": s.BadCall("", KEYWORD),
    "Multiply values for specific argument: input": s.BadCall("", s.GivenTwice("input")),
}
ASCEND = {
    "Warning: CAUTION: The operator 'aten::linalg_lstsq.out' is not currently supported on the "
    "NPU backend and will fall back to run on the CPU.": s.NotOnNpu("aten::linalg_lstsq.out"),
    "Could not run 'aten::logit' with arguments from the 'PrivateUse1' backend.": s.NotOnNpu(
        "aten::logit"
    ),
    "aclnnFusedSgd or aclnnFusedSgdGetWorkspaceSize not in libopapi.so, or libopapi.sonot found.": (
        s.NoAclnnFunction("aclnnFusedSgd")
    ),
    "call aclnnCast failed, detail:EZ1001: 2024-06-10-00:01:59.325.061 self not implemented for "
    "DT_BFLOAT16, should be in dtype support list [DT_FLOAT16,].": s.DtypeRefused(
        "aclnnCast", "DT_BFLOAT16", "self"
    ),
    "Optype [Abs] of Ops kernel [AIcoreEngine] is unsupported. Reason: data type DT_DOUBLE of "
    "input [x] is not supported.": s.DtypeRefused("Abs", "DT_DOUBLE", "x"),
    "Optype [TransData] of Ops kernel [AIcoreEngine] is unsupported.": s.NoKernel("TransData"),
    "The binary_info_config.json of socVersion [ascend910_93] does not support opType [Abs].": (
        s.NoKernel("Abs", "ascend910_93")
    ),
    "EZ3003: No supported Ops kernel and engine are found for [ResizeD154], optype [ResizeD].": (
        s.NoKernel("ResizeD")
    ),
    "EZ9999: Op Slice does not has any binary.": s.NoKernel("Slice"),
    "call aclnnAbs failed, detail:EZ9999: support for Ascend310P is not implemented": s.NoKernel(
        "aclnnAbs", "Ascend310P"
    ),
}
RETYPED_AND_RARE = {
    "TypeError :step() got an unexpected keyword argument verbose": s.BadCall("step", KEYWORD),
    "step() received an invalid combination of arguments - got unrecognized keyword arguments: "
    "verbose": s.BadCall("step", KEYWORD, compiled=True),
    "For 'context.step', the keyword argument verbose is not recognized! For detailed usage": (
        s.BadCall("step", KEYWORD)
    ),
    "array() missing required argument 'object' (pos 1)": (
        s.BadCall("array", s.MissingArguments(("object",)), compiled=True)
    ),
    "Can't get attribute 'SiLU' on <module 'torch.nn' from '/v/torch/nn/__init__.py'>": (
        s.NoName("torch.nn", "SiLU")
    ),
    "Unknown builtin op: aten::rms_norm.": s.NoOperator("rms_norm", "aten"),
    "cannot import name 'nn' from 'torch' (unknown location)": s.Shadowed("torch"),
    "cannot import name 'Work' from 'torch._C._c10d' (unknown location)": (
        s.NoName("torch._C._c10d", "Work")
    ),
    "a.py:3: FutureWarning: `torch.old(args...)` is deprecated. Please use `torch.new`.": (
        s.Deprecated("'torch.old(args...)'")
    ),
}
EXAMPLES = PYTHON | PYTORCH | MINDSPORE | ASCEND | RETYPED_AND_RARE


@pytest.mark.parametrize(("text", "symptom"), EXAMPLES.items(), ids=[t[:50] for t in EXAMPLES])
def test_an_error_is_read_as_one_symptom(text, symptom):
    first, *others = (each.symptom for each in Paste(text).errors())
    assert first == symptom
    assert others in ([], [s.Removed()])


def test_every_form_has_an_example():
    texts = [Paste(text).flat for text in EXAMPLES]
    assert [form.cue for form in FORMS if not any(map(form.regex.search, texts))] == []


def test_source_that_raises_an_error_is_no_error():
    line = """raise AttributeError(f"module '{__name__}' has no attribute '{name}'")"""
    assert Paste(line).errors() == []
