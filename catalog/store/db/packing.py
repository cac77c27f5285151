"""Column types that hold the log's texts in fewer bytes. Whoever reads one gets the text back.

A value that does not pack, or that an earlier opcat wrote, is held as the text itself.
"""

import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import LargeBinary, Text, TypeDecorator
from sqlalchemy.engine import Dialect
from sqlalchemy.types import TypeEngine

HASH_BYTES = 32
HAS_TARGETS = '"targets":["'
IS_DEPRECATED = '"deprecated":true'
HAS_DEPRECATION = '"deprecation":'
"""SQL searches definitions for these, so one that has any is not packed."""

_STATE = r'(?:null|\{"definition":"([0-9a-f]{64})","public":(true|false)\})'
_PATH_CHANGED = re.compile(rf'\{{"after":{_STATE},"before":{_STATE},"snapshot":([0-9]+)\}}')
_PUBLIC = (None, "false", "true")
# The first byte of a packed value. That of a text is ASCII.
_DEFLATED = b"\x80"
_SHAPES = {0x90 + 4 * a + b: (_PUBLIC[a], _PUBLIC[b]) for a in range(3) for b in range(3)}
_SHAPE_BYTES = {shape: bytes([first]) for first, shape in _SHAPES.items()}

# What definitions have in common. Stored values depend on it: another needs another first byte.
_PHRASES = (
    b'"attributes":{"claim":"LISTED","kind":"SCHEMA","kind":"PRIMITIVE","kind":"INSTANCE",'
    b'"returns":"Tensor","type":"Tensor","mutated":true,"documented":true,"declared":true,'
    b'"derived_from":"FIELDS","doubts":["KEYWORDS","POSITIONS","REQUIRED"],"unfollowed":["'
    b'{"calls":["unknown_roles":["CALL"],"instance_of":"kind":"MODULE","names":{"open":true,'
    b'"kind":"PROPERTY"}"kind":"CONSTANT","on_instances":true,"value":"{"bases":["kind":"CLASS",'
    b'"mro":["inherited_from":"role":"INIT"},{"kind":"VAR_POSITIONAL","name":"args"},'
    b'{"kind":"VAR_KEYWORD","name":"kwargs"}"kind":"KEYWORD_ONLY",{"default":"False","name":"'
    b'{"default":"None","name":"/__init__.py","kind":"FUNCTION","signatures":[{"parameters":[],'
    b'"returns":"None","role":"CALL"}]}{"defined_at":"","deprecated":false,"file":".py",'
    b'"kind":"METHOD","signatures":[{"parameters":[{"name":"","type":""},{"name":""}],'
    b'"role":"CALL"}]}'
)
# A small window and table: setting up the usual ones takes longer than packing a definition.
_WINDOW = -12
_deflater = partial(zlib.compressobj, wbits=_WINDOW, memLevel=4, zdict=_PHRASES)


class Packed(TypeDecorator[str]):
    """`bytea` in PostgreSQL. SQLite holds bytes in a column of any type."""

    impl = LargeBinary
    cache_ok = True

    @staticmethod
    def pack(text: str) -> bytes | None:
        raise NotImplementedError

    @staticmethod
    def unpack(packed: bytes) -> str | None:
        """None for any other bytes, which `verify` must be able to read."""
        raise NotImplementedError

    @property
    def python_type(self) -> type:
        return str

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Text() if dialect.name == "sqlite" else LargeBinary()

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        pack, plain = self.pack, str if dialect.name == "sqlite" else str.encode
        return lambda text: None if text is None else pack(text) or plain(text)

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], Any]:
        unpack = self.unpack
        return lambda value: (
            unpack(value) or value.decode(errors="replace") if type(value) is bytes else value
        )


class Hash(Packed):
    """A SHA-256 in lowercase hex."""

    cache_ok = True

    @staticmethod
    def pack(text: str) -> bytes | None:
        try:
            packed = bytes.fromhex(text)
        except ValueError:
            return None
        return packed if len(packed) == HASH_BYTES and packed.hex() == text else None

    @staticmethod
    def unpack(packed: bytes) -> str | None:
        return packed.hex() if len(packed) == HASH_BYTES else None


class EventData(Packed):
    """Nearly every event is about a path, and says little but two digests."""

    cache_ok = True

    @staticmethod
    def pack(text: str) -> bytes | None:
        if not (match := _PATH_CHANGED.fullmatch(text)):
            return None
        after, is_public, before, was_public, snapshot = match.groups()
        digests = bytes.fromhex((after or "") + (before or ""))
        return _SHAPE_BYTES[is_public, was_public] + digests + snapshot.encode()

    @staticmethod
    def unpack(packed: bytes) -> str | None:
        if not (shape := packed and _SHAPES.get(packed[0])):
            return None
        states, start = [], 1
        for public in shape:
            if public:
                digest, start = packed[start : start + HASH_BYTES].hex(), start + HASH_BYTES
                states.append(f'{{"definition":"{digest}","public":{public}}}')
            else:
                states.append("null")
        snapshot = packed[start:].decode(errors="replace")
        return f'{{"after":{states[0]},"before":{states[1]},"snapshot":{snapshot}}}'


class DefinitionBody(Packed):
    cache_ok = True

    @staticmethod
    def pack(text: str) -> bytes | None:
        if HAS_TARGETS in text or IS_DEPRECATED in text or HAS_DEPRECATION in text:
            return None
        deflater = _deflater()
        return _DEFLATED + deflater.compress(text.encode()) + deflater.flush()

    @staticmethod
    def unpack(packed: bytes) -> str | None:
        if not packed.startswith(_DEFLATED):
            return None
        try:
            inflater = zlib.decompressobj(_WINDOW, _PHRASES)
            return inflater.decompress(packed[1:]).decode(errors="replace")
        except zlib.error:
            return None
