"""The readers of CANN's formats."""

from catalog.model.releases.coverage import Coverage, Fact
from ingest.readers.frameworks.cann import kernel_settings
from ingest.readers.frameworks.cann.kernels import lone_table
from ingest.readers.frameworks.cann.layout import layout_of, shows_kernels
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader

READER_VERSION = 2
_NOT_SOUGHT = Reading({}, Coverage({}, frozenset({Fact.KERNELS, Fact.C_APIS, Fact.UNBUILT})))
# Its few kernels are the insides of primitives, and would answer to those primitives' names.
_KEPT_INSIDE = ("mindspore", "mindspore-dev")


def _has_kernels(tree: Tree) -> bool:
    return tree.project not in _KEPT_INSIDE and shows_kernels(tree.paths)


def _wants(tree: Tree) -> list[str]:
    return [path for paths in layout_of(tree.paths) for path in paths] if _has_kernels(tree) else []


def _read(tree: Tree, before: Reading) -> Reading:
    # With no sign of kernels, C++ is searched only where there is no Python API to read instead.
    if not _has_kernels(tree) and before.entries:
        return _NOT_SOUGHT
    from ingest.readers.frameworks.cann.reading import read_kernels

    return read_kernels(tree, layout_of(tree.paths), before)


TREE_READERS = (TreeReader("cann", READER_VERSION, _wants, _read),)
FILE_READERS = (kernel_settings.READER, lone_table.READER)
