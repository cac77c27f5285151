"""Cutting a file before each top-level definition, so that unchanged ones are not parsed again.

The cuts are guessed from the text. One that falls inside a string or a bracket leaves a piece
that does not parse, so when all of the pieces parse, they mean what the whole file means.
"""

import re

_DEFINITION = re.compile(r"\n(?:(@)|def |class )")


def cut(source: str) -> list[str]:
    pieces = []
    start = 0
    decorated = source.startswith("@")
    for match in _DEFINITION.finditer(source):
        if not decorated:
            pieces.append(source[start : match.start() + 1])
            start = match.start() + 1
        decorated = match[1] is not None
    pieces.append(source[start:])
    return pieces
