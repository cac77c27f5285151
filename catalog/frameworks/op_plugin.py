"""op-plugin, the part of torch-npu that implements schemas with aclnn functions."""

from catalog.frameworks.framework import Framework

FRAMEWORK = Framework(project="op-plugin")
