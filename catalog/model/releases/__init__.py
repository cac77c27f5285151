"""Versions, lineage, coverage, presence and lifetimes."""
