"""The readers of CANN's formats."""

from ingest.readers.frameworks.cann import kernel_settings
from ingest.readers.tree import TreeReader

TREE_READERS: tuple[TreeReader, ...] = ()
FILE_READERS = (kernel_settings.READER,)
