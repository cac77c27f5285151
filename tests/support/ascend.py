"""A small Ascend stack: PyTorch, torch-npu, op-plugin, MindSpore and two releases of CANN."""

from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from tests.support.snapshots import function, primitive, snapshot

HALF, SINGLE, BRAIN = ("float16", "float16"), ("float32", "float32"), ("bfloat16", "bfloat16")


def schema(path, **fields):
    return typed(function(path, "self", kind=OpKind.SCHEMA, **fields), "Tensor")


def aclnn(path, *calls, **fields):
    return typed(
        function(path, "x, y, /", kind=OpKind.C_API, calls=calls or None, **fields), "aclTensor*"
    )


def typed(found, written):
    """With a type for its first parameter."""
    (only,) = found.signatures
    first, *others = only.parameters
    return found.changed(
        signatures=(only.changed(parameters=(first.changed(type=written), *others)),)
    )


def taking(**chips):
    """For an aclnn function: on each chip, the dtypes of its tensor `x`."""
    lists = {chip: (ParameterDtypes("x", tuple(each.split())),) for chip, each in chips.items()}
    return {"targets": tuple(sorted(chips)), "parameter_dtypes": lists}


def kernel(path, **chips):
    """For each chip its combinations of (x, y), or None where they are not stated."""
    dtypes = {chip: Dtypes(("x", "y"), tuple(sorted(rows))) for chip, rows in chips.items() if rows}
    fields = {"targets": tuple(sorted(chips)), "dtypes": dtypes, "unsupported": ()}
    return function(path, "x", kind=OpKind.KERNEL, **fields)


def torch(release="2.8.0"):
    return snapshot(
        release,
        function("torch.blend", "input", calls=("aten::blend", "aten::blend.out")),
        function("torch.fold", "input", calls=("aten::fold",)),
        schema("aten::blend"),
        schema("aten::blend.out"),
        schema("aten::fold"),
        project="torch",
    )


def torch_npu():
    return snapshot(
        "2.8.0",
        function("torch_npu.npu_level", "self"),
        schema("npu::npu_level"),
        schema("aten::blend", claim=Claim.IMPLEMENTED),
        project="torch-npu",
    )


def op_plugin():
    lines = ("torch-2.7", "torch-2.8")
    implemented = {"claim": Claim.IMPLEMENTED, "targets": lines, "calls": ("aclnnBlend",)}
    return snapshot(
        "26.1.0",
        schema("npu::npu_level", targets=lines, calls=("aclnnLevel", "aclnnLevelV2")),
        schema("aten::blend", **implemented),
        schema("aten::blend.out", **implemented),
        project="op-plugin",
    )


def mindspore(**source):
    linked = source.get("build", "linux").count("linux")
    return snapshot(
        "2.10.0",
        function("mindspore.mint.level", "input", calls=("mindspore.ops.LevelExt",)),
        primitive("mindspore.ops.LevelExt", calls=("aclnnLevel",) if linked else None),
        project="mindspore",
        **source,
    )


def cann():
    functions = [aclnn("aclnnLevel", "Level", targets=("ascend910b",), unsupported=("ascend310p",))]
    functions.append(aclnn("aclnnBlend", "Mix"))
    old = kernel("Level", ascend310p=[HALF], ascend910b=[HALF, SINGLE], ascend910_95=[HALF])
    new = kernel("Level", ascend310p=[HALF], ascend910b=[HALF, BRAIN], ascend950=[HALF])
    mix = kernel("Mix", ascend950=[SINGLE], aicpu=None)
    return [
        snapshot("9.0.0", *functions, old, mix, project="cann"),
        snapshot("9.1.0", *functions, aclnn("aclnnLevelV2", "Level"), new, mix, project="cann"),
    ]


def listed_kernel(path, *units):
    return Definition(OpKind.KERNEL, path, targets=units, claim=Claim.LISTED)


def whole_stack():
    return [torch(), torch_npu(), op_plugin(), mindspore(), *cann()]
