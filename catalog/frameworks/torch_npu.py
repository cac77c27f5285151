"""torch-npu, which runs PyTorch on Ascend chips."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(
    project="torch-npu",
    package="torch_npu",
    namespaces=("npu", "atb"),
    tensor=("torch", "Tensor"),
    device="npu",
    extends="torch",
    mounts={("torch", "npu"): ("torch_npu", "npu")},
)

EXPORTED_NAMESPACE = "npu"
"""Each of its schemas is also a function of the package: `torch_npu.npu_rms_norm`."""
