"""Libraries that have no module here, and whose errors look like those of one that has."""

# These share many names of classes and functions with the frameworks.
OTHER_FRAMEWORKS = ("tensorflow", "paddle", "jax", "oneflow", "jittor", "keras")
OTHER_LIBRARIES = ("numpy", "scipy", "pandas", "transformers", "torchvision", "timm")
OTHER_ALIASES = {"np": "numpy", "jnp": "jax", "tf": "tensorflow", "pd": "pandas", "flow": "oneflow"}
COMMON_NAMES = frozenset({"F", "C", "P", "ds"})
"""Aliases that code of any kind uses, so that they do not show which framework it is for."""
