"""MindSpore."""

import re

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="mindspore",
    package="mindspore",
    aliases={
        "F": "mindspore.ops.functional",
        "ms": "mindspore",
        "P": "mindspore.ops.operations",
        "C": "mindspore.ops.composite",
        "mnp": "mindspore.numpy",
        "mstype": "mindspore.common.dtype",
        "ds": "mindspore.dataset",
    },
    subpackages=("mint",),
    call_method="construct",
    tensor=("mindspore", "Tensor"),
    tensor_factories=re.compile(
        r"mindspore\.(tensor|from_numpy|(ops|mint|numpy)\.("
        r"(zeros|ones|empty|full|rand|randn|randint)(_like)?|arange|eye|linspace|cat|concat|stack"
        r"|abs|add|sub|mul|div|exp|log|sqrt|matmul|reshape|transpose|cast|sum|mean|relu|softmax))"
    ),
    fluent_methods=("shard", "add_prim_attr", "set_device", "set_stage", "recompute"),
)
