"""Finding Python's statements in lines cut from the middle of a file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_TOKEN = re.compile(
    r"""\#.* | \"\"\" | ''' | "(?:[^"\\]|\\.)*+"? | '(?:[^'\\]|\\.)*+'? | [][(){}]""", re.VERBOSE
)
_ESCAPE_OR_END = {quote: re.compile(rf"\\.|{quote}") for quote in ('"""', "'''")}
_BEFORE_OPENING = re.compile(r"(?:^|[\s=(\[,+])[rRbBfFuU]{1,2}$|[=(\[+]\s*$")
_HEADER_END = re.compile(r"(?:^\s*(?:class|def)\b.*|\)(?:\s*->.*)?):\s*(?:#.*)?$")


class Statement(NamedTuple):
    """A logical line: a simple statement, a decorator, or the header of a block."""

    start: int
    """The index of its first line."""
    text: str
    finished: bool = True
    """False where the lines end inside its brackets or its string."""

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


def split_statements(lines: Sequence[str], *, starts_file: bool) -> list[Statement]:
    """The tail of a string or of brackets that began above the lines is left out."""
    statements: list[Statement] = []
    first = 0 if starts_file else _end_of_open_string(lines)
    start, depth, quote = first, 0, None
    for index in range(first, len(lines)):
        line = lines[index]
        if start == index and (not line.strip() or line.lstrip().startswith("#")):
            start += 1
            continue
        for token in _tokens(line, quote):
            if token in _ESCAPE_OR_END:
                quote = None if quote else token
            else:
                depth += (token in "([{") - (token in ")]}")
        if depth < 0 and not quote:
            statements, start, depth = [], index + 1, 0
        elif not (depth or quote or line.endswith("\\")):
            statements.append(Statement(start, "\n".join(lines[start : index + 1])))
            start = index + 1
    if start < len(lines):
        statements.append(Statement(start, "\n".join(lines[start:]), finished=False))
    return statements


def _tokens(line: str, quote: str | None) -> Iterator[str]:
    """Brackets, and the triple quotes that open or close a string."""
    position = 0
    while True:
        if quote:
            end = _string_end(line, position, quote)
            if end is None:
                return
            yield quote
            position, quote = end, None
        token = _TOKEN.search(line, position)
        if not token:
            return
        position = token.end()
        if token[0] in _ESCAPE_OR_END:
            quote = token[0]
        if quote or token[0] in "()[]{}":
            yield token[0]


def _string_end(line: str, position: int, quote: str) -> int | None:
    for match in _ESCAPE_OR_END[quote].finditer(line, position):
        if match[0] == quote:
            return match.end()
    return None


def _end_of_open_string(lines: Sequence[str]) -> int:
    """The index after the line that closes a docstring begun above; 0 if there is none."""
    previous = ""
    for index, line in enumerate(lines):
        if quote := _TRIPLE_QUOTE.search(line):
            before, after = line[: quote.start()], line[quote.end() :].strip()
            if before.strip():
                opens = _BEFORE_OPENING.search(before[-80:]) is not None or quote[0] in after
            elif after:
                opens = after[0] not in "),#"
            elif previous:
                opens = _HEADER_END.search(previous[-200:]) is not None
            else:
                # Nothing above it tells, but it opens a string if the next quote closes one.
                opens = _end_of_open_string(["pass", *lines[index + 1 :]]) > 0
            return 0 if opens else index + 1
        previous = line if line.strip() else previous
    return 0
