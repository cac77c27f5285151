"""The `Supported Platforms:` section of a docstring."""

import re
from typing import NamedTuple

_HEADING = "Supported Platforms:"
_SECTION = re.compile(_HEADING + r"\s*+([^\n]{0,200})")
_LIST = re.compile(r"(?:[`'\",/.\s]|Ascend|GPU|CPU|``\w++``)++")


class Platforms(NamedTuple):
    names: tuple[str, ...] | None = None
    deprecated: bool = False


_NOT_STATED = Platforms()


def platforms_in(docstring: str) -> Platforms:
    if _HEADING not in docstring:
        return _NOT_STATED
    sections = [line.strip() for line in _SECTION.findall(docstring)]
    current = [line for line in sections if not line.strip("`'\"").lower().startswith("deprecated")]
    names = {
        name
        for line in current
        if (listed := _LIST.match(line))
        for name in re.findall(r"\w+", listed[0])
    }
    return Platforms(tuple(sorted(names)) or None, bool(sections) and not current)
