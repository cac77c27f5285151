"""PyTorch."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="torch",
    package="torch",
    preferred=True,
    aliases={
        "F": "torch.nn.functional",
        "th": "torch",
        "dist": "torch.distributed",
        "aten": "torch.ops.aten",
    },
    namespaces=("aten", "prim", "prims", "quantized", "c10d", "_c10d_functional"),
    call_method="forward",
)

DISPATCHER = "torch.ops"
"""Every namespace of schemas is an attribute of this, whichever project defines it."""
