"""The readers that add links to what the others found."""

from ingest.readers.tree import TreeReader

TREE_READERS: tuple[TreeReader, ...] = ()
