"""How the user has told pip to reach an index. pip has no API for this, so its files are read."""

import configparser
import math
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from catalog.model.errors import BadInput

_SECTIONS = ("global", "install", "download")
_ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


@dataclass(frozen=True)
class PipSettings:
    index_url: str | None = field(repr=False)
    proxy: str | None = field(repr=False)
    cert: str | None
    client_cert: str | None
    trusted_hosts: tuple[str, ...]
    timeout: float
    retries: int


def pip_settings() -> PipSettings:
    options = _options()
    return PipSettings(
        index_url=options.get("index-url"),
        proxy=options.get("proxy"),
        cert=os.path.expanduser(options.get("cert", "")) or None,
        client_cert=os.path.expanduser(options.get("client-cert", "")) or None,
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        timeout=_number(options, "timeout", default=15) or 15,
        retries=int(_number(options, "retries", default=4)),
    )


def _options() -> dict[str, str]:
    """Later files override earlier ones, a command's section `global`, and PIP_* all of them."""
    parser = configparser.RawConfigParser()
    for path in _files():
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError):
            # The parser's own message quotes the line, which may hold a password.
            raise BadInput(f"pip's configuration file {path} is not valid INI") from None
    given = [item for name in _SECTIONS if parser.has_section(name) for item in parser.items(name)]
    given += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    spelled = ((name.lower().replace("_", "-"), value.strip()) for name, value in given)
    return {_ALIASES.get(name, name): value for name, value in spelled if value}


def _files() -> list[Path]:
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    windows = sys.platform == "win32"
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True)
    folders = [*shared.split(os.pathsep), *([] if windows else ["/etc"])]
    if not (named and os.path.exists(named)):
        folders += [
            os.path.expanduser("~/pip" if windows else "~/.pip"),
            *([os.path.expanduser("~/.config/pip")] if sys.platform == "darwin" else []),
            platformdirs.user_config_dir("pip", appauthor=False, roaming=True),
        ]
    filename = "pip.ini" if windows else "pip.conf"
    files = [Path(folder, filename) for folder in [*folders, sys.prefix]]
    return [*files, Path(named)] if named else files


def _number(options: dict[str, str], name: str, default: float) -> float:
    try:
        number = float(options.get(name, default))
    except ValueError:
        number = math.nan
    if not 0 <= number < 1e6:
        raise BadInput(f"pip's {name} setting, {options[name]!r}, is not a usable number")
    return number
