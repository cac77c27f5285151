"""The files in which PyTorch and torch-npu declare their operators."""

from ingest.readers.schemas.reading import READER, READER_VERSION, is_schema_file, read_schemas

__all__ = ["READER", "READER_VERSION", "is_schema_file", "read_schemas"]
