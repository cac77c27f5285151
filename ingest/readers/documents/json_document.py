"""Strict JSON, with errors that name a line."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from catalog.model.errors import BadInput
from ingest.readers.documents.text import MAX_NESTING, line_at, quoted, refusal
from ingest.readers.reader import Document

Pointer = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},]|[^\s\[\]{},:"]+')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(frozen=True)
class JsonValue:
    """A top-level value, and the means to say where one of its parts was written."""

    document: Document
    start: int
    value: Any

    def refusal(self, place: Pointer, cause: str) -> BadInput:
        offset = self.start
        for found in _walk(self.document.text, self.start):
            if found.place == place[: len(found.place)]:
                offset = found.offset
            if found.place == place:
                break
        return refusal(self.document.name, line_at(self.document.text, offset), cause)


def looks_like_json(document: Document) -> bool:
    return re.match(r"\s*[\[{]", document.text) is not None


def parse_json(document: Document) -> JsonValue:
    values = parse_json_sequence(document)
    first, second = next(values), next(values, None)
    if second:
        raise second.refusal((), "more follows the end of the JSON value")
    return first


def parse_json_sequence(document: Document) -> Iterator[JsonValue]:
    """One or more values, one after the other."""
    start = _after_space(document.text, 0)
    while True:
        value, end = _decode(document, start)
        yield JsonValue(document, start, value)
        start = _after_space(document.text, end)
        if start == len(document.text):
            return


def _after_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _decode(document: Document, start: int) -> tuple[Any, int]:
    text = document.text
    decoder = json.JSONDecoder(
        object_pairs_hook=_unique_keys, parse_float=_finite, parse_constant=_finite
    )
    try:
        value, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}"
        if not text[error.pos :].strip() or error.msg.startswith("Unterminated"):
            cause += ". The file ends too soon: it may have been cut off"
        raise refusal(document.name, error.lineno, cause, error.colno) from None
    except (ValueError, RecursionError):
        raise _first_fault(document, start) or BadInput(f"{document.name}: bad JSON.") from None
    suspect = _too_deep(value) or _SURROGATE_ESCAPE.search(text, start, end)
    if suspect and (fault := _first_fault(document, start)):
        raise fault
    return value, end


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("duplicate key")
    return members


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("not finite")
    return number


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
    return bool(level)


class _Found(NamedTuple):
    place: Pointer
    offset: int
    token: str


def _first_fault(document: Document, start: int) -> BadInput | None:
    """The decoder's hooks are told no positions, so a slow second pass finds the line."""
    seen: dict[Pointer, int] = {}
    for place, offset, token in _walk(document.text, start):
        cause = _fault_in(place, token)
        if place in seen:
            first = line_at(document.text, seen[place])
            cause = f"the key {quoted(str(place[-1]))} is given twice, first on line {first}"
        if cause:
            return refusal(document.name, line_at(document.text, offset), cause)
        seen[place] = offset
    return None


def _fault_in(place: Pointer, token: str) -> str | None:
    if token in ("[", "{"):
        if len(place) >= MAX_NESTING:
            return f"nested deeper than the limit of {MAX_NESTING} levels"
        token = '""'
    try:
        value = json.loads(token, parse_float=_finite, parse_constant=_finite)
    except ValueError:
        return f"{quoted(token)} is not a finite number of a usable size"
    if _LONE_SURROGATE.search(f"{place[-1] if place else ''}{value}"):
        return "a \\u escape gives half of a character"
    return None


def _walk(text: str, start: int) -> Iterator[_Found]:
    """Each value of well-formed JSON, in the order written."""
    steps: list[str | int | None] = []  # None: inside an object, before a key
    for match in _TOKEN.finditer(text, start):
        token = match[0]
        if token in ("]", "}"):
            steps.pop()
        elif token == ",":
            steps[-1] = steps[-1] + 1 if isinstance(steps[-1], int) else None
        elif steps and steps[-1] is None:
            steps[-1] = json.loads(token)
        else:
            yield _Found(tuple(step for step in steps if step is not None), match.start(), token)
            if token in ("[", "{"):
                steps.append(0 if token == "[" else None)
        if not steps:
            return
