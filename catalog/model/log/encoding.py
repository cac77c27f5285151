"""Stored values as bytes. The same value always gives the same bytes, and so the same hash."""

import hashlib
import json
from typing import TypeVar

import msgspec

from catalog.model.ops.definition import Definition
from catalog.model.value import Value

V = TypeVar("V", bound=Value)

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False).encode
"""The one spelling of a JSON value: keys sorted, no spaces, ASCII only."""

_encode_sorted = msgspec.json.Encoder(order="sorted").encode
_decode_definition = msgspec.json.Decoder(Definition).decode


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def encode(value: Value) -> str:
    # msgspec is several times faster, and spells all alike but floats and what is not plain ASCII.
    if isinstance(value, Definition) and not value.attributes:
        try:
            quick = _encode_sorted(value).decode("ascii")
        except UnicodeError:
            quick = None
        if quick and "\x7f" not in quick:
            return quick
    return canonical(msgspec.to_builtins(value, str_keys=True))


def decode(text: str, kind: type[V]) -> V:
    """Raises ValueError unless the text is the canonical form of such a value."""
    try:
        plain = json.loads(text)
        is_canonical = canonical(plain) == text
    except (ValueError, RecursionError):
        is_canonical = False
    if not is_canonical:
        raise ValueError("it is not canonical JSON")
    return msgspec.convert(plain, kind)


def decode_definition(body: str) -> Definition:
    """The quick way, for a body that was checked when it entered the log."""
    # A source may hold a lone surrogate, which msgspec's own parser refuses.
    return decode(body, Definition) if "\\ud" in body else _decode_definition(body)
