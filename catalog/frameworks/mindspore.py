"""MindSpore."""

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
    call_method="construct",
)
