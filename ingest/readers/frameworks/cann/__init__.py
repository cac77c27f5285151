"""CANN's kernels and aclnn functions."""
