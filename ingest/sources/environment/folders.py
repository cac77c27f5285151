"""The folders that an environment's Python imports from, found without starting it."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput

_SITES = (
    "local/lib/python3*/dist-packages",
    "local/lib*/python3*/site-packages",
    "lib*/python3*/site-packages",
    "lib/pypy3*/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_PYTHON = re.compile(r"(?:python|pypy)(3\.\d+)")


class Folders(NamedTuple):
    root: Path
    sites: list[Path]
    """In the order in which they are searched."""
    python: str | None
    """Such as `3.11`."""
    complete: bool
    """Nothing but the standard library can be imported from elsewhere."""


def find_folders(given: Path | None) -> Folders:
    """Return those of a virtual environment, a Python or a site-packages folder."""
    path = Path(os.path.abspath(given or _active()))
    if not path.exists():
        raise BadInput(f"{given or path}: no such environment, Python or folder")
    if path.is_file():
        return _of_python(path)
    if found := _of_prefix(path, None):
        return found
    for prefix in path.parents[1:3]:
        if _settings(prefix) and (found := _of_prefix(prefix, None)) and path in found.sites:
            return found
    is_site = path.name in ("site-packages", "dist-packages")
    if not (is_site or any(path.glob("*.dist-info")) or any(path.glob("*.egg-info"))):
        raise BadInput(f"{given or path} is neither an environment nor a folder of packages")
    return Folders(path, [path], _version(path.parent.name), complete=False)


def _active() -> Path:
    named = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if found := named or shutil.which("python") or shutil.which("python3"):
        return Path(found)
    raise BadInput("no environment is active; name one, such as .venv")


def _of_python(python: Path) -> Folders:
    # A virtual environment's Python is a link to another, so it is first taken where it stands.
    real = python.resolve()
    homes = [each for each in python.parents[:2] if _settings(each)] or real.parents[:2]
    if python.name.lower().startswith(("python", "pypy")):
        for prefix in homes:
            if found := _of_prefix(prefix, _version(real.name)):
                return found
    raise BadInput(f"{python} is not the Python of an environment; name the environment's folder")


def _of_prefix(prefix: Path, python: str | None) -> Folders | None:
    settings = _settings(prefix)
    python = _version(f"python{settings.get('version_info') or settings.get('version')}") or python
    found = [each for pattern in _SITES for each in sorted(prefix.glob(pattern))]
    # `lib64` is often a link to `lib`, and conda links `python3.1` to `python3.11`.
    by_target = {each.resolve(): each for each in sorted(found, key=_is_linked, reverse=True)}
    sites = [each for each in found if by_target[each.resolve()] is each]
    own = [each for each in sites if _version(each.parent.name) in (python, None)] or sites
    versions = sorted(filter(None, {_version(each.parent.name) for each in own}))
    if versions[1:]:
        raise BadInput(f"{prefix} has packages for Python {' and '.join(versions)}; name a Python")
    if not own:
        return None
    python = next(iter(versions), python)
    isolated = settings.get("include-system-site-packages", "false").lower() != "true"
    if not isolated and (home := settings.get("home")):
        bases = (each for each in (Path(home), Path(home).parent) if not _settings(each))
        inherited = next(filter(None, (_of_prefix(each, python) for each in bases)), None)
        own += inherited.sites if inherited else []
    return Folders(prefix, own, python, complete=bool(settings) and isolated)


def _is_linked(site: Path) -> bool:
    return site.parent.is_symlink() or site.parent.parent.is_symlink()


def _settings(prefix: Path) -> dict[str, str]:
    file = prefix / "pyvenv.cfg"
    lines = decoded(file.read_bytes(), "replace").splitlines() if file.is_file() else []
    pairs = (line.partition("=") for line in lines)
    return {key.strip().lower(): value.strip() for key, _, value in pairs}


def _version(name: str) -> str | None:
    found = _PYTHON.match(name)
    return found[1] if found else None
