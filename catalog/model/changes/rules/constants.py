"""Whether a constant's new value is news."""

import re

from catalog.model.changes.defaults import same_value
from catalog.model.ops.definition import Definition

_STAMP_NAME = re.compile(
    r"(^|[._])(version|commit|revision|git|build)(_info|_id|_hash|_date)?_*(\.|$)"
)
_VERSION_TEXT = re.compile(r"""['"]v?\d+\.\d+\.\d+[\w.+-]*['"]""")
_NUMBER = re.compile(r"-?[\d.]+|True|False")


def value_changed(old: Definition, new: Definition) -> bool:
    if old.value is None or new.value is None or same_value(old.value, new.value):
        return False
    return not _stamps_the_release(new.defined_at, old.value, new.value)


def _stamps_the_release(path: str, *values: str) -> bool:
    """A version or a commit differs in every release. `OPSET_VERSION = 17` is a setting."""
    if all(map(_VERSION_TEXT.fullmatch, values)):
        return True
    return bool(_STAMP_NAME.search(path.lower())) and not all(map(_NUMBER.fullmatch, values))
