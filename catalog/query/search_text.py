"""Reading what people type into search: a few words, an import or a call, and a version."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.model.ops.dtypes import is_dtype

LONGEST_TEXT = 2000
_MOST_WORDS = 6
_MOST_NAMES = 5

_VERSION = re.compile(r"(?:(?<=\S)\s*==\s*|(?<![^\s,]))v?(\d+(?:\.\d+)+[\w.+!]*)(?![^\s,])")
_FROM_IMPORT = re.compile(r"from\s+([\w.]+)\s+import\s+\(?([\w\s,]*)")
_CALL = re.compile(r"(?:[\w.]+\s*=\s*|return\s+|@)?([\w.:]+)\s*\((.*)", re.DOTALL)
_BRACKET_OR_KEYWORD = re.compile(r"""[][(){}]|"[^"]*"|'[^']*'|\b(\w+)\s*=(?!=)""")
_FILLERS = frozenset({"on", "in", "for"})


class Typed(NamedTuple):
    texts: list[str]
    """Several where an import has several names."""
    keywords: list[str]
    """Those of a call."""
    version: str | None = None


class Subject(NamedTuple):
    """What is asked about an op."""

    name: str
    """A parameter, a target or a dtype."""
    target: str | None = None
    """For a dtype: the chip."""


def read_typed(text: str) -> Typed:
    text = text.strip()[-LONGEST_TEXT:].strip("`'\"").removeprefix(">>> ")
    if found := _FROM_IMPORT.match(text):
        names = [each.split()[0] for each in found[2].split(",") if each.strip()]
        return Typed([f"{found[1]}.{each}" for each in names[:_MOST_NAMES]] or [found[1]], [])
    if found := re.match(r"import\s+([\w.]+)", text):
        return Typed([found[1]], [])
    if found := _CALL.fullmatch(text):
        keywords, rest = _keywords(found[2])
        version = _VERSION.search(rest)
        return Typed([found[1]], keywords, version[1] if version else None)
    version = _VERSION.search(text)
    others = _VERSION.sub("", text, 1).split() if version else []
    if version and (words := [each for each in others if each not in _FILLERS]):
        return Typed([" ".join(words).strip(",")], [], version[1])
    return Typed([text], [])


def _keywords(arguments: str) -> tuple[list[str], str]:
    """Return a call's own keywords, and what follows it. The call may be cut off."""
    keywords: list[str] = []
    depth = 0
    for found in _BRACKET_OR_KEYWORD.finditer(arguments):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if depth < 0:
            return keywords[:_MOST_NAMES], arguments[found.end() :]
        if found[1] and not depth:
            keywords.append(found[1])
    return keywords[:_MOST_NAMES], ""


def in_two_parts(text: str) -> Iterator[tuple[str, Subject]]:
    """Yield each way to read a few words as an op and something about it: `Abs Atlas A2`."""
    words = re.split(r"[\s,]+", text.rstrip("=").strip(), maxsplit=_MOST_WORDS)
    cuts = range(1, len(words)) if len(words) <= _MOST_WORDS and all(words) else ()
    yield from (("".join(words[:cut]), _subject(words[cut:])) for cut in reversed(cuts))
    yield from (("".join(words[cut:]), _subject(words[:cut])) for cut in cuts)


def _subject(words: list[str]) -> Subject:
    words = [each for each in words if each not in _FILLERS] or words
    dtype = next(filter(is_dtype, words), None)
    if dtype and (others := [each for each in words if each != dtype]):
        return Subject(dtype, " ".join(others))
    return Subject(" ".join(words))
