"""Whose a namespace of PyTorch's dispatcher is. Other projects implement or list its operators."""

from catalog.model.ops.paths import namespace_of

_MAKERS = {
    **dict.fromkeys(("aten", "prim", "prims", "quantized", "c10d", "_c10d_functional"), "torch"),
    **dict.fromkeys(("npu", "atb"), "torch-npu"),
    "_C_ascend": "vllm-ascend",
    "_C": "vllm",
    "_moe_C": "vllm",
}


def maker_of(path: str) -> str:
    """The package that people install for it; most name their namespace after themselves."""
    namespace = namespace_of(path) or ""
    return _MAKERS.get(namespace, namespace)
