"""vLLM's plugin for Ascend chips."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(project="vllm-ascend", package="vllm_ascend", namespaces=("_C_ascend",))
