"""The packaging files of one folder, each parsed once, when it is first asked for."""

import configparser
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from ingest.readers.tree import Files
from ingest.sources.packaging.setup_py import SetupScript

PACKAGING_FILES = ("PKG-INFO", "pyproject.toml", "setup.cfg", "setup.py")

T = TypeVar("T")


class Malformed(BadInput):
    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.file, self.cause = file, cause


@contextmanager
def malformed_in(source: str) -> Iterator[None]:
    """Names the source in the error for a packaging file that does not parse."""
    try:
        yield
    except Malformed as error:
        raise BadInput(f"{source}: {error.file} cannot be read: {error.cause}") from error


@dataclass(frozen=True)
class Packaging:
    paths: Collection[str]
    read: Callable[[str], bytes | None]
    """None for a file that is not there."""
    shown: Callable[[str], str] = str
    """A path as a message names it."""

    @classmethod
    def of(cls, files: Files, shown: Callable[[str], str] = str) -> "Packaging":
        def read(path: str) -> bytes | None:
            return files.read([path])[path] if path in files.paths else None

        return cls(files.paths, read, shown)

    def toml(self, keys: str) -> Any:
        """The value in pyproject.toml at dotted keys, or None."""
        return nested(self._pyproject, keys)

    @cached_property
    def setup_cfg(self) -> Mapping[str, Mapping[str, str]]:
        return self._parsed("setup.cfg", _ini)

    @cached_property
    def setup_py(self) -> SetupScript:
        return self._parsed("setup.py", SetupScript)

    @cached_property
    def _pyproject(self) -> Mapping[str, Any]:
        return self._parsed("pyproject.toml", lambda data: tomllib.loads(_lines(data)))

    def _parsed(self, path: str, parse: Callable[[bytes], T]) -> T:
        try:
            return parse(self.read(path) or b"")
        except (ValueError, RecursionError, configparser.Error) as error:
            raise Malformed(self.shown(path), str(error)) from error


def nested(value: Any, keys: str) -> Any:
    """The value at dotted keys within tables, or None."""
    for key in keys.split("."):
        value = table(value).get(key)
    return value


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """A setting that takes one value or a list, as a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: object) -> list[str]:
    return [each for each in listed(value) if isinstance(each, str)]


def cfg_list(text: str, separator: str = ",") -> list[str]:
    """A list of setup.cfg: one item a line, or all on one line."""
    items = text.splitlines() if "\n" in text else text.split(separator)
    return [each.strip() for each in items if each.strip()]


def _lines(data: bytes) -> str:
    return decoded(data, "replace").replace("\r\n", "\n").replace("\r", "\n")


def _ini(data: bytes) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser()
    parser.read_string(_lines(data), "setup.cfg")
    return {
        name.lower(): {key.replace("-", "_"): value for key, value in parser.items(name)}
        for name in parser.sections()
    }
