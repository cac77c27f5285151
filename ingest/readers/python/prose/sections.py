"""Telling what a docstring says of its op from what it says of each parameter."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

DOCSTRINGS_REMEMBERED = 1024
"""Each subclass asks again, and so does the next release."""

_PARAMETER_SECTIONS = r"(?:(?:Keyword|Other) )?(?:Arg(?:ument)?s|Param(?:eter)?s)"
_HEADING = re.compile(
    rf"({_PARAMETER_SECTIONS})|Returns?|Yields?|Raises|Examples?|Attributes|Methods|Inputs|Outputs"
    r"|Shape|See Also|References",
    re.IGNORECASE,
)
_FIELD = re.compile(r":(?:(param|arg|keyword)\b[^:]*?(\w++)|returns?|raises?|rtype|type)\b[^:]*+:")
_ENTRY = re.compile(r"\\?\*{0,2}(\w++) *+(?:\(.{0,200}?\) *+)?:")


class Sections(NamedTuple):
    blocks: list[str]
    """The paragraphs about the op itself. A directive and its body are one."""
    parameters: dict[str, str]


@lru_cache(maxsize=DOCSTRINGS_REMEMBERED)
def sections_of(docstring: str) -> Sections:
    """Google's, NumPy's and Sphinx's layouts are understood."""
    first, *rest = docstring.expandtabs().splitlines() or [""]
    margin = min((_indent(line) for line in rest if line.strip()), default=0)
    lines = [" " * margin + first.strip(), *rest]
    found = Sections([], {})
    index = 0
    while index < len(lines):
        line = lines[index].strip()
        heading = _HEADING.fullmatch(line.rstrip(":"))
        end = _end_of_indented(lines, index)
        if heading and _is_underlined(lines, index):
            later = (n for n in range(index + 2, len(lines)) if _is_underlined(lines, n))
            end = next(later, len(lines))
            found.parameters.update(_entries(lines[index + 2 : end], True) if heading[1] else {})
        elif heading and line.endswith(":"):
            found.parameters.update(_entries(lines[index + 1 : end], False) if heading[1] else {})
        elif field := _FIELD.match(line):
            if field[1]:
                found.parameters[field[2]] = _joined(lines[index:end])[field.end() :].strip()
        elif line.startswith(">>>"):
            end = _end_of_paragraph(lines, index)
        elif line:
            if not (line.startswith("..") or line.endswith(":")):
                end = _end_of_paragraph(lines, index)
            found.blocks.append(_joined(lines[index:end]))
        index = end
    return found


def _entries(lines: Sequence[str], typed_after_colon: bool) -> dict[str, str]:
    entries = {}
    index = 0
    while index < len(lines):
        end = _end_of_indented(lines, index)
        line = lines[index].strip()
        if entry := _ENTRY.match(line):
            start = "" if typed_after_colon else line[entry.end() :]
            entries[entry[1]] = _joined([start, *lines[index + 1 : end]])
        index = end
    return entries


def _end_of_indented(lines: Sequence[str], start: int) -> int:
    if not lines[start].strip():
        return start + 1
    depth = _indent(lines[start])
    ends = (
        n for n in range(start + 1, len(lines)) if lines[n].strip() and _indent(lines[n]) <= depth
    )
    return next(ends, len(lines))


def _end_of_paragraph(lines: Sequence[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        line = lines[index].strip()
        if not line or line.startswith(".. ") or _FIELD.match(line):
            return index
        if line.endswith(":") and _HEADING.fullmatch(line.rstrip(":")):
            return index
    return len(lines)


def _is_underlined(lines: Sequence[str], index: int) -> bool:
    return index + 1 < len(lines) and lines[index + 1].strip().startswith("---")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _joined(lines: Sequence[str]) -> str:
    return "\n".join(line.strip() for line in lines).strip()
