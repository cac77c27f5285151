import pytest

from tests.explain.frameworks import LSTSQ, MINDSPORE, SYMEIG, TORCH, TORCH_NPU, traceback
from tests.support.snapshots import function, klass, method, module, snapshot

GETATTR = ("torch/nn/modules/__init__.py", "__getattr__", "raise AttributeError(message)")
KEYWORD = "got an unexpected keyword argument"
NO_SUBMODULE = "object has no attribute 'set_submodule'"


@pytest.fixture
def first(explainer):
    return explainer(*TORCH, *MINDSPORE, *TORCH_NPU)


def pins(first, texts):
    found = {text: first(text) for text in texts}
    return {t: f["specifier"] and f"{f['path']} {f['specifier']}" for t, f in found.items()}


def test_a_missing_name_is_pinned_to_the_releases_that_have_it(first):
    expected = {
        "No module named 'torch.nn.attention'": "torch.nn.attention >=2.4.0",
        "cannot import name 'old_norm' from 'torch'": "torch.old_norm ==2.1.0",
        "'Tensor' object has no attribute 'refine_names'": (
            "torch.Tensor.refine_names >=2.1.0,<=2.4.0"
        ),
        f"'Linear' {NO_SUBMODULE}": "torch.nn.Linear.set_submodule >=2.8.0",
        traceback("self.set_submodule(a)", f"AttributeError: 'Net' {NO_SUBMODULE}", GETATTR): (
            "torch.nn.Module.set_submodule >=2.8.0"
        ),
        f"'Net' {NO_SUBMODULE}. Did you mean: 'get_submodule'?": (
            "torch.nn.Module.set_submodule >=2.8.0"
        ),
        traceback("b = Backend.CUDNN", "AttributeError: CUDNN"): "torch.Backend.CUDNN >=2.4.0",
        traceback("mint.real(x)", "AttributeError: External object has no attribute real"): (
            "mindspore.mint.real >=2.10.0"
        ),
        "op of 'aten.any' has no overload name 'dims'": "aten::any.dims >=2.4.0",
        "operator npu::npu_gelu_mul does not exist": (
            "npu::npu_gelu_mul >=2.7.1.post2,!=2.8.0,!=2.8.0.post1"
        ),
        "The operator 'aten::logit' is not currently supported on the NPU": "aten::logit >=2.8.0",
    }
    assert pins(first, expected) == expected


def test_a_refused_call_is_pinned_to_the_releases_that_take_it(first):
    step, transpose = "torch.optim.StepLR >=2.1.0,<=2.4.0", "mindspore.ops.Transpose"
    expected = {
        f"StepLR.__init__() {KEYWORD} 'verbose'": step,
        traceback("optim.StepLR(o, 1, verbose=True)", f"__init__() {KEYWORD} 'verbose'"): step,
        "StepLR.__init__() takes 3 positional arguments but 4 were given": step,
        "gather_object() missing 1 required positional argument: 'group'": (
            "torch.gather_object ==2.1.0"
        ),
        traceback("torch.scale(x, 2, bias=1)", "scale() got multiple values for argument 'bias'"): (
            "torch.scale ==2.1.0"
        ),
        "any() received an invalid combination of arguments - got (Tensor, dim=list), "
        "but expected one of:": ("torch.any >=2.4.0"),
        "mm() received an invalid combination of arguments - got (Tensor, out_dtype=int), but "
        "expected one of:\n * (Tensor input, Tensor out)\n didn't match because some of the "
        "keywords were incorrect: out_dtype": "torch.mm >=2.8.0",
        "any(): argument 'dim' must be int, not tuple": "torch.any >=2.4.0",
        f"full() {KEYWORD} 'names'": "torch.full >=2.1.0,<=2.4.0",
        "Unknown keyword argument 'gqa' for operator 'aten::attend'": "aten::attend >=2.4.0",
        "aten::attend() expected at most 1 argument(s) but received 2": "aten::attend >=2.4.0",
        "Overloaded torch operator invoked from Python failed to match any schema: aten::any() "
        "Expected a value of type 'int' for argument 'dim' but instead found type 'list'": (
            "aten::any >=2.4.0"
        ),
        traceback("ops.Transpose()(x, dims=d)", f"TypeError: __call__() {KEYWORD} 'dims'"): (
            f"{transpose} >=2.10.0"
        ),
        f"Transpose() {KEYWORD} 'dims'": f"{transpose} >=2.10.0",
        "For Operator[Transpose], the number of inputs should be equal to 2, but got 3": (
            f"{transpose} >=2.10.0"
        ),
    }
    assert pins(first, expected) == expected


def test_of_namesakes_the_one_that_some_release_explains_is_meant(first):
    assert first(f"empty_like() {KEYWORD} 'pin_memory'")["path"] == "mindspore.mint.empty_like"


def test_where_namesakes_would_need_different_pins_only_the_paste_decides(first):
    error = f"TypeError: clip() {KEYWORD} 'low'"
    assert "torch.clip (torch)" in first(error)["doubt"]
    assert first(error, "torch")["path"] == "torch.clip"
    assert first(traceback("ms.ops.clip(x, low=1)", error))["path"] == "mindspore.ops.clip"
    assert first(f"mindspore 2.7.0\n{error}")["path"] == "mindspore.ops.clip"


def test_a_look_alike_gets_no_pin(first):
    names = f"TypeError: full() {KEYWORD} 'names'"
    texts = [
        traceback("np.full(2, names=1)", names),
        traceback("helpers.full(2, names=1)", names),
        traceback("full(2, names=1)", names),
        "from schedules import StepLR\n"
        + traceback("StepLR(o, verbose=1)", f"TypeError: StepLR.__init__() {KEYWORD} 'verbose'"),
        traceback("paddle.optimizer.StepLR(verbose=1)", f"StepLR.__init__() {KEYWORD} 'verbose'"),
        traceback("Table().set_submodule", f"AttributeError: 'Table' {NO_SUBMODULE}"),
        traceback(
            "x.refine_names()",
            "AttributeError: 'Tensor' object has no attribute 'refine_names'",
            ("tensorflow/ops.py", "__getattr__", "self.__getattribute__(name)"),
        ),
        "StepLR.__init__() takes 2 positional arguments but 4 were given",
        f"__init__() {KEYWORD} 'verbose'",
        # A release without the parameter would have complained of the keyword.
        "aten::attend() Expected a value of type 'bool' for argument 'gqa' but instead found "
        "type 'Flag'",
        traceback("ops.clip(x, low=1)", f"clip() {KEYWORD} 'low'", ("torch/a.py", "f", "g()")),
        "No module named 'torch.nn.attention'; 'torch' is not a package",
        "module 'torch' has no attribute 'zeros'",
    ]
    assert pins(first, texts) == dict.fromkeys(texts)


def test_an_answer_says_when_only_a_last_name_led_to_it(first):
    error, caveat = "'Tensor' object has no attribute 'refine_names'", "does not name torch"
    assert caveat in first(error)["summary"]
    assert caveat not in first(traceback("torch.zeros(1).refine_names()", error))["summary"]


def test_the_pin_also_gets_past_the_rest_of_the_line(first):
    error = "ModuleNotFoundError: No module named 'torch.nn.attention'"
    found = first(traceback("import torch.nn.attention.flex", error))
    assert found["specifier"] == ">=2.8.0"
    assert "also needs torch.nn.attention.flex, which is not in 2.4.0" in found["summary"]


def test_the_pin_never_admits_the_release_that_the_paste_names(first):
    error = f"StepLR.__init__() {KEYWORD} 'verbose'"
    assert first(f"torch==2.7.0+cpu {error}")["specifier"] == ">=2.1.0,<=2.4.0"
    assert first(f"{error}\nMy PyTorch version is 2.7.0")["specifier"] == ">=2.1.0,<=2.4.0"
    assert "names release 2.4.0" in first(f"torch==2.4.0 {error}")["doubt"]
    assert first("torch 1.9.0: module 'torch' has no attribute 'zeros'")["specifier"] == ">=2.1.0"


def test_a_pin_beside_an_unknown_release_is_the_one_that_when_gives(explainer):
    first = explainer(
        snapshot("1", module("demo")),
        snapshot("2", module("demo", open=True)),
        snapshot("3", module("demo"), function("demo.f")),
    )
    found = first("module 'demo' has no attribute 'f'")
    assert found["specifier"] == ">=3"
    assert "came after demo 1, by 3 (not known for 2)" in found["summary"]
    assert first("demo 2.0.0: module 'demo' has no attribute 'f'")["specifier"] == ">=3"
    assert "not known for 2" in first("module 'demo' has no attribute 'g'")["doubt"]


def test_a_keyword_that_was_passed_on_is_dated_by_the_function_that_was_given_it(explainer):
    first = explainer(
        snapshot("1", module("demo"), function("demo.load", "f, **options")),
        snapshot("2", module("demo"), function("demo.load", "f, mmap=False, **options")),
    )
    inner = ("demo/__init__.py", "load", "return Unpickler(f, **options).load()")
    error = "TypeError: '{}' is an invalid keyword argument for Unpickler()"
    found = first(traceback("demo.load(f, mmap=True)", error.format("mmap"), inner))
    assert (found["path"], found["specifier"]) == ("demo.load", ">=2")
    assert "doubt" in first(traceback("demo.load(f, map=True)", error.format("map"), inner))


def test_a_member_is_dated_by_the_oldest_path_to_its_class(explainer):
    enum, member = "demo.backends.cuda.Backend", "demo.backends.cuda.Backend.CUDNN"
    first = explainer(
        snapshot("1", module("demo"), klass(enum)),
        snapshot(
            "2", module("demo"), klass(enum), method(member), aliases={"demo.nn.Backend": enum}
        ),
    )
    found = first(traceback("b = Backend.CUDNN", "AttributeError: CUDNN"))
    assert (found["path"], found["specifier"]) == (member, ">=2")


def test_the_way_out_is_named(first):
    ways = {
        f"Transpose.__call__() {KEYWORD} 'input_perm'": "dims",
        "module 'torch' has no attribute 'old_norm'": "torch.zeros",
        f"RuntimeError: {SYMEIG}": "torch.linalg.eigh",
    }
    assert {text: first(text)["replacement"] for text in ways} == ways


def test_parallel_lines_are_both_named(first):
    assert first("No such operator npu::npu_gelu_mul")["summary"] == (
        "npu::npu_gelu_mul came after torch-npu 2.7.1, by 2.7.1.post2, and after 2.8.0, by "
        "2.8.0.post2 (releases between may be unread); 2.7.1 and 2.8.0 lack it. "
        "Pin torch-npu>=2.7.1.post2,!=2.8.0,!=2.8.0.post1"
    )


def test_what_never_existed_gets_a_guess_that_is_no_replacement(first):
    found = first("module 'torch' has no attribute 'zeors'")
    assert (found["specifier"], found["replacement"]) == (None, None)
    assert found["summary"].endswith("has torch.zeors. A guess from the spelling: torch.zeros.")


def test_a_function_that_only_raises_is_found_by_its_frame_or_its_message(first):
    inner = ("torch/_removed.py", "lstsq", "raise RuntimeError(")
    for text in (traceback("torch.lstsq(a)", "RuntimeError: gone", inner), LSTSQ):
        found = first(text)
        assert (found["path"], found["specifier"]) == ("torch.lstsq", None)
        assert "it only raises; use torch.linalg.lstsq" in found["summary"]
    assert first(SYMEIG)["specifier"] == ">=2.1.0,<=2.4.0"
    assert "doubt" in first(SYMEIG.replace("eigh", "eigvals"))


def test_what_only_needs_an_import_says_so(first):
    imports = {
        "module 'torch.utils' has no attribute 'checkpoint'": "`import torch.utils.checkpoint`",
        "module 'torch' has no attribute 'npu_sync'": "`import torch_npu`",
        "'Tensor' object has no attribute 'npu'": "`import torch_npu`",
    }
    for text, advice in imports.items():
        assert first(text)["specifier"] is None
        assert advice in first(text)["summary"]


def test_the_last_error_of_a_chain_is_explained(first):
    handled = "\nDuring handling of the above exception, another exception occurred:\n\n"
    caught = traceback("torch.old_norm(x)", "module 'torch' has no attribute 'old_norm'")
    last = traceback("import torch.nn.attention", "No module named 'torch.nn.attention'")
    assert first(caught + handled + last)["path"] == "torch.nn.attention"
    assert "doubt" in first(caught + handled + traceback("1 / 0", "ZeroDivisionError: by zero"))


def test_a_missing_project_is_named(explainer):
    first = explainer(*TORCH)
    needed = {
        "module 'torch_npu' has no attribute 'npu_gelu_mul'": "pypi:torch-npu",
        "operator npu::npu_gelu_mul does not exist": "pypi:torch-npu",
        "The operator 'aten::logit' is not currently supported on the NPU": "pypi:torch-npu",
        "operator torchvision::nms does not exist": "pypi:torchvision",
        "aclnnAbs or aclnnAbsGetWorkspaceSize not in libopapi.so": "--project cann",
        traceback("mindspore.mint.clip(x, low=1)", f"clip() {KEYWORD} 'low'"): "pypi:mindspore",
    }
    for text, source in needed.items():
        assert source in first(text)["doubt"]
