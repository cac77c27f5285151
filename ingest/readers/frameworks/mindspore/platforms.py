"""The `Supported Platforms:` section of a docstring."""

import re
from typing import NamedTuple

_SECTION = re.compile(r"Supported Platforms:\s*+([^\n]{0,200})")
_LIST = re.compile(r"(?:[`'\",/.\s]|Ascend|GPU|CPU|``\w++``)++")


class Platforms(NamedTuple):
    names: tuple[str, ...] | None = None
    deprecated: bool = False


def platforms_in(docstring: str) -> Platforms:
    sections = [line.strip() for line in _SECTION.findall(docstring)]
    current = [line for line in sections if not line.strip("`'\"").lower().startswith("deprecated")]
    names = {
        name
        for line in current
        if (listed := _LIST.match(line))
        for name in re.findall(r"\w+", listed[0])
    }
    return Platforms(tuple(sorted(names)) or None, bool(sections) and not current)
