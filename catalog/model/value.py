"""The base of every value that the log stores."""

from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace


class Value(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Its fields are its stored form, so a new one needs a default that means "not known"."""

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)
