"""torch-npu, which runs PyTorch on Ascend chips."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(project="torch-npu", package="torch_npu", namespaces=("npu", "atb"))
