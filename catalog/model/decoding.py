"""Bytes to text, for all but Python source: UTF-8, UTF-16 or UTF-32, marked or not."""

import io
import json
from typing import IO


def decoded(data: bytes, errors: str = "strict") -> str:
    """Without a byte-order mark, and with the line ends as they are."""
    return data.decode(json.detect_encoding(data), errors)


def decoded_stream(stream: IO[bytes], errors: str = "strict") -> IO[str]:
    """For what is too long to hold at once. Each line ends in `\\n`."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    return io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]), errors)
