"""Cutting a file before each top-level definition, so that unchanged ones are not parsed again.

The cuts are guessed from the text. One that falls inside a string or a bracket leaves a piece
that does not parse, so when all of the pieces parse, they mean what the whole file means.
"""

import re

_DEFINITION = re.compile(rb"\n(?:(@)|def |class )")
_OTHER_ENCODING = re.compile(rb"(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*+(?!(?i:utf-?8))")


def cut(source: bytes) -> list[bytes]:
    if _OTHER_ENCODING.match(source):
        return [source]
    pieces = []
    start = 0
    decorated = source.startswith(b"@")
    for match in _DEFINITION.finditer(source):
        if not decorated:
            pieces.append(source[start : match.start() + 1])
            start = match.start() + 1
        decorated = match[1] is not None
    pieces.append(source[start:])
    return pieces
