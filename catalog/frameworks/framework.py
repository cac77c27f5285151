"""What a framework's module declares."""

from collections.abc import Mapping
from typing import NamedTuple


class Framework(NamedTuple):
    project: str
    package: str | None = None
    """The name that is imported. Without one, pip cannot install it."""
    title: str | None = None
    """As its makers write it, where that is not `project`."""
    preferred: bool = False
    """A name that could be either's is tried as this framework's first."""
    aliases: Mapping[str, str] = {}
    """The names under which its own docs import its modules."""
    namespaces: tuple[str, ...] = ()
    """Those of its operator schemas. Other projects only implement or list these."""
    call_method: str | None = None
    """The method that calling one of its layers runs."""
