"""Three small frameworks whose names get in each other's way."""

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from tests.support.snapshots import function, klass, method, module, primitive, signature, snapshot

MODULE = "torch.nn.modules.Module"
SYMEIG = "This function was deprecated since version 1.9 and is now removed. Use eigh for it."
LSTSQ = "This function was deprecated since version 1.9 and is now removed. Mind the order."


def traceback(line, error, *inner):
    """`inner` are further frames: an installed file, its function and its line."""
    frames = [("train.py", "<module>", line)]
    frames += [(f"/env/site-packages/{file}", name, code) for file, name, code in inner]
    shown = "".join(f'  File "{f}", line 3, in {name}\n    {code}\n' for f, name, code in frames)
    return f"Traceback (most recent call last):\n{shown}{error}\n"


def schema(path, parameters="self", **fields):
    return function(path, parameters, kind=OpKind.SCHEMA, **fields)


def stub(path, *overloads, kind=OpKind.FUNCTION):
    signatures = tuple(signature(each, documented=True, declared=True) for each in overloads)
    return Definition(kind, path, "torch/_C.pyi", signatures)


def tombstone(path, message, replacement):
    notice = Deprecation(message, replacement)
    return Definition(OpKind.TOMBSTONE, path, deprecated=True, deprecation=notice)


def torch(version, *others, step="optimizer, step_size", full="size, names=None"):
    modules = ["torch", "torch.nn", "torch.nn.modules", "torch.optim", "torch.utils"]
    return snapshot(
        version,
        *map(module, [*modules, "torch.utils.checkpoint", "torch._removed"]),
        klass(MODULE),
        method(f"{MODULE}.__getattr__", "name"),
        method(f"{MODULE}.get_submodule", "name"),
        klass("torch.nn.Linear", bases=(MODULE,), mro=(MODULE,)),
        klass("torch.Tensor"),
        klass("torch.Backend"),
        klass("torch.optim.StepLR", step),
        function("torch.zeros", "size"),
        function("torch.empty_like", "input, pin_memory=False"),
        stub("torch.full", "size, names=None").changed(calls=("aten::full",)),
        schema("aten::full", full),
        schema("aten::any.dim", "self, dim: int"),
        tombstone("torch._removed.lstsq", LSTSQ, "torch.linalg.lstsq"),
        *others,
        aliases={"torch.nn.Module": MODULE, "torch.lstsq": "torch._removed.lstsq"},
        project="torch",
    )


TORCH = [
    torch(
        "2.1.0",
        function("torch.symeig", "input"),
        function(
            "torch.old_norm", "x", deprecated=True, deprecation=Deprecation(None, "torch.zeros")
        ),
        function("torch.gather_object", "obj, device"),
        function("torch.scale", "x, factor=1, bias=0"),
        function("torch.clip", "x"),
        method("torch.Tensor.refine_names"),
        stub("torch.any", "input: Tensor, dim: int"),
        stub("torch.mm", "input", "input, out"),
        schema("aten::attend", "self"),
        step="optimizer, step_size, verbose=False",
    ),
    torch(
        "2.4.0",
        module("torch.nn.attention"),
        function("torch.symeig", "input"),
        function("torch.gather_object", "obj, device, group"),
        function("torch.scale", "x, bias=0"),
        function("torch.clip", "x, low=0"),
        method("torch.Tensor.refine_names"),
        Definition(OpKind.CONSTANT, "torch.Backend.CUDNN"),
        stub("torch.any", "input: Tensor, dim: int", "input: Tensor, dim: _size"),
        schema("aten::any.dims", "self, dim: list"),
        schema("aten::attend", "self, gqa=False"),
        step="optimizer, step_size, verbose=False",
    ),
    torch(
        "2.8.0",
        module("torch.nn.attention"),
        module("torch.nn.attention.flex"),
        method(f"{MODULE}.set_submodule", "name, module"),
        tombstone("torch.symeig", SYMEIG, "torch.linalg.eigh"),
        function("torch.gather_object", "obj, device, group"),
        function("torch.scale", "x, bias=0"),
        function("torch.clip", "x, low=0"),
        Definition(OpKind.CONSTANT, "torch.Backend.CUDNN"),
        stub("torch.any", "input: Tensor, dim: int", "input: Tensor, dim: _size"),
        schema("aten::any.dims", "self, dim: list"),
        stub("torch.mm", "input", "input, out", "input, out_dtype"),
        schema("aten::attend", "self, gqa=False"),
        full="size",
    ),
]


def mindspore(version, *others):
    modules = map(module, ["mindspore", "mindspore.mint", "mindspore.ops"])
    return snapshot(version, *modules, klass("mindspore.Tensor"), *others, project="mindspore")


MINDSPORE = [
    mindspore(
        "2.7.0",
        function("mindspore.mint.empty_like", "input"),
        function("mindspore.ops.clip", "x"),
        primitive("mindspore.ops.Transpose", call="input, input_perm"),
    ),
    mindspore(
        "2.10.0",
        function("mindspore.mint.empty_like", "input, pin_memory=False"),
        function("mindspore.mint.real"),
        function("mindspore.ops.clip", "x, low=0"),
        primitive("mindspore.ops.Transpose", call="input, dims, copy=False"),
    ),
]


def torch_npu(version, day, *others):
    added = [function("torch.npu_sync"), method("torch.Tensor.npu")]
    return snapshot(version, module("torch_npu"), *added, *others, project="torch-npu", day=day)


GELU = schema("npu::npu_gelu_mul")
LOGIT = schema("aten::logit", claim=Claim.IMPLEMENTED)
TORCH_NPU = [
    torch_npu("2.7.1", "2025-09-01"),
    torch_npu("2.8.0", "2025-10-01", LOGIT),
    torch_npu("2.7.1.post2", "2026-01-01", GELU),
    torch_npu("2.8.0.post2", "2026-01-01", GELU, LOGIT),
]
