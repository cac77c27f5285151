"""What each framework's folder declares in its `readers.py`. Each of the three is optional."""

import importlib
import pkgutil
from collections.abc import Callable
from importlib.util import find_spec

from ingest.readers import frameworks
from ingest.readers.python.profile import Profile
from ingest.readers.reader import PackageFiles, Reader, Reading
from ingest.readers.tree import TreeReader

_NAMES = (
    f"{frameworks.__name__}.{each.name}.readers"
    for each in pkgutil.iter_modules(frameworks.__path__)
    if each.ispkg
)
_MODULES = [importlib.import_module(name) for name in _NAMES if find_spec(name)]

PROFILES: dict[str, Callable[[PackageFiles, Reading], Profile]] = {
    package: profile
    for each in _MODULES
    for package, profile in getattr(each, "PROFILES", {}).items()
}
"""By the name that is imported."""
TREE_READERS: list[TreeReader] = [r for m in _MODULES for r in getattr(m, "TREE_READERS", ())]
"""They run after the Python has been read, in the order of their folders' names."""
FILE_READERS: list[Reader] = [r for m in _MODULES for r in getattr(m, "FILE_READERS", ())]
