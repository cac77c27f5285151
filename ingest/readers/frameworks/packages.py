"""Reading a Python package with what is known of its framework."""

from ingest.readers.python import READER_VERSION, Summariser, read_python

__all__ = ["READER_VERSION", "Summariser", "read_python"]
