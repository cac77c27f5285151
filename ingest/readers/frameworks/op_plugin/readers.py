"""The readers of op-plugin's formats."""

from ingest.readers.frameworks.op_plugin import api_list
from ingest.readers.tree import TreeReader

TREE_READERS: tuple[TreeReader, ...] = ()
FILE_READERS = (api_list.READER,)
