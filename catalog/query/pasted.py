"""What someone is searching for: a name, a name and its parameter, or the name in an error."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.model.ops.paths import short_name, without_overload
from catalog.query.names import ROLE_METHODS

_LONGEST_TEXT = 2000
_MOST_WORDS = 5
_NAME = r"""['"‘’`](?P<name>\w+)['"‘’`]"""  # noqa: RUF001
_OWNER = r"""['"‘’`](?P<owner>[\w.]+)['"‘’`]"""  # noqa: RUF001
_KEYWORD = re.compile(
    rf"(?:(?<![\w.])(?P<callee>[\w.]+)\(\) )?(?:got an )?unexpected keyword argument {_NAME}"
)
_MISSING = [
    re.compile(rf"(?:{_OWNER} (?:object )?)?has no attribute {_NAME}"),
    re.compile(rf"cannot import name {_NAME}(?: from {_OWNER})?"),
]


class Wanted(NamedTuple):
    name: str | None
    owner: str = ""
    """What came before the name: a module, a class or a namespace."""
    parameter: str | None = None
    from_error: bool = False


def understand(text: str) -> Wanted:
    # A traceback ends in its error.
    text = text.strip()[-_LONGEST_TEXT:]
    if found := _KEYWORD.search(text):
        callee = [part for part in (found["callee"] or "").split(".") if part not in ROLE_METHODS]
        return Wanted("".join(callee[-1:]) or None, ".".join(callee[:-1]), found["name"], True)
    for pattern in _MISSING:
        if found := pattern.search(text):
            return Wanted(found["name"], found["owner"] or "", from_error=True)
    return _named(unwrapped(text))


def unwrapped(text: str) -> str:
    """A name as it is copied from code or prose: quoted, imported, or about to be called."""
    return text.strip().strip("`'\"").removeprefix("import ").removesuffix("(")


def in_two_parts(text: str) -> Iterator[tuple[str, str]]:
    """Each way to read a few words as an op and something about it: `Abs Atlas A2`."""
    words = re.split(
        r"[\s,(]+", text[:_LONGEST_TEXT].strip().rstrip("=)").strip(), maxsplit=_MOST_WORDS
    )
    cuts = range(1, len(words)) if len(words) <= _MOST_WORDS and all(words) else ()
    yield from (("".join(words[:cut]), " ".join(words[cut:])) for cut in reversed(cuts))
    yield from (("".join(words[cut:]), " ".join(words[:cut])) for cut in cuts)


def _named(text: str) -> Wanted:
    path = without_overload("".join(text.split()).removesuffix("()"))
    name = short_name(path)
    return Wanted(name, path.removesuffix(name).rstrip(".:"))
