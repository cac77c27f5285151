"""aclnn functions: their prototypes, their products, and the kernels that they run."""
