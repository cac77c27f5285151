"""Paths, signatures, definitions, and binding a call."""
