"""The readers of op-plugin's formats."""

from ingest.readers.frameworks.op_plugin import api_list, schemas

TREE_READERS = (schemas.TREE_READER,)
FILE_READERS = (api_list.READER, schemas.FILE_READER)
