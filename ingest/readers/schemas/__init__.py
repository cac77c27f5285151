"""Operator schemas in PyTorch's grammar."""
