"""torch-npu, which runs PyTorch on Ascend chips."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="torch-npu",
    package="torch_npu",
    namespaces=("npu", "atb"),
    tensor=("torch", "Tensor"),
    extends="torch",
    mounts={("torch", "npu"): ("torch_npu", "npu")},
)
