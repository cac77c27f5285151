"""The readers that add links to what the others found."""

from ingest.readers.frameworks.links import mindspore_headers

TREE_READERS = (mindspore_headers.READER,)
