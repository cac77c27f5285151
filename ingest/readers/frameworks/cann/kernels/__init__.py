"""Kernels: their inputs, attributes and outputs, and their dtypes on each chip."""
