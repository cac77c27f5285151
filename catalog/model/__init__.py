"""Signatures, comparing them, severity and release lineage. Pure: no I/O."""
