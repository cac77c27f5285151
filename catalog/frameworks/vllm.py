"""vLLM."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(project="vllm", package="vllm", namespaces=("_C", "_moe_C"))
