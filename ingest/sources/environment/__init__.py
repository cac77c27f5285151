"""What is installed in a Python environment. Nothing of it is run, not even its Python."""

import csv
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.model.decoding import decoded
from catalog.model.releases.distributions import distribution_of
from catalog.model.releases.versions import project_name, release_name
from ingest.sources.environment.files import added_folders, mapped_files, module_files
from ingest.sources.environment.folders import Folders, find_folders
from ingest.sources.metadata import of_wheel

_NOT_SHIPPED = frozenset({"build", "conftest", "dist", "docs", "examples", "setup", "tests"})
"""Beside the packages of an editable install that puts its whole checkout on the path."""


class Distribution(NamedTuple):
    name: str
    """Normalised."""
    version: str
    requires: tuple[str, ...] = ()
    is_direct: bool = False
    """It was installed from a folder or an address, so its name may be private."""


class ModuleFile(NamedTuple):
    place: str
    """On disk."""
    distribution: str | None


@dataclass(frozen=True)
class Environment:
    folders: Folders
    distributions: Mapping[str, Distribution]
    files: Mapping[str, ModuleFile]
    """Each module's file that an import would take, by its path in a wheel."""
    unreadable: tuple[str, ...] = ()
    """Records of an installation that give no name or no version."""

    def distribution_of(self, dotted: str) -> Distribution | None:
        """Return the one that installs the module, or the nearest package around it."""
        while dotted and dotted not in self._owners:
            dotted = dotted.rpartition(".")[0]
        return self.distributions.get(self._owners.get(dotted) or "")

    def project_of(self, dotted: str) -> str:
        """Return the name on an index of what installs the module, or would."""
        found = self.distribution_of(dotted)
        return found.name if found else distribution_of(dotted)

    @property
    def versions(self) -> dict[str, str]:
        return {name: release_name(each.version) for name, each in self.distributions.items()}

    def distribution_at(self, file: str) -> Distribution | None:
        """Return the one that a file belongs to, as a traceback from any machine names it."""
        file = file.replace("\\", "/")
        path = file.rpartition("-packages/")[2] if "-packages/" in file else None
        found = self.files.get(path) if path else self._by_place.get(file)
        return self.distributions.get(found.distribution or "") if found else None

    def requirements(self, distribution: Distribution) -> Iterator[Requirement]:
        """Yield those that apply to this Python, and belong to no extra."""
        python = self.folders.python
        facts = {"python_version": python, "python_full_version": f"{python}.99"} if python else {}
        for text in distribution.requires:
            try:
                requirement = Requirement(text)
                marker = requirement.marker
                if not marker or marker.evaluate(facts):
                    yield requirement
            except (InvalidRequirement, ValueError, KeyError):
                continue

    @cached_property
    def _owners(self) -> dict[str, str | None]:
        """By module. A namespace that several share, such as `google`, is no one's."""
        below: dict[str, set[str | None]] = defaultdict(set)
        own = {}
        for path, (_, owner) in self.files.items():
            name = module_name(path)
            own[name] = owner
            while (name := name.rpartition(".")[0]) and owner not in below[name]:
                below[name].add(owner)
        return {name: each.pop() if len(each) == 1 else None for name, each in below.items()} | own

    @cached_property
    def _by_place(self) -> dict[str, ModuleFile]:
        return {each.place.replace("\\", "/"): each for each in self.files.values()}


def module_name(path: str) -> str:
    return path.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def read_environment(given: Path | None = None) -> Environment:
    """Read a virtual environment, its Python or a site-packages folder; by default the active."""
    folders, reader = find_folders(given), _Reader()
    for site in folders.sites:
        reader.add(site)
        for file in sorted(site.glob("*.pth")):
            for folder in added_folders(file):
                reader.add(folder, reader.recorded.get(str(file)))
        for finder in sorted(site.glob("_*editable*.py")):
            reader.take(dict(mapped_files(finder)), reader.recorded.get(str(finder)))
    distributions = dict(sorted(reader.distributions.items()))
    return Environment(folders, distributions, reader.files, tuple(reader.unreadable))


class _Reader:
    def __init__(self) -> None:
        self.distributions: dict[str, Distribution] = {}
        self.files: dict[str, ModuleFile] = {}
        self.recorded: dict[str, str] = {}
        """By a file's place, the distribution that installed it."""
        self.unreadable: list[str] = []
        self._top_levels: dict[str, set[str]] = {}
        self._folders: set[Path] = set()

    def add(self, folder: Path, editable: str | None = None) -> None:
        if folder in self._folders:
            return
        self._folders.add(folder)
        records = [*folder.glob("*.dist-info"), *folder.glob("*.egg-info")]
        # An upgrade that was cut short leaves two records, and the newer one's files.
        for record in sorted(records, key=lambda each: each.lstat().st_mtime, reverse=True):
            self._add_distribution(record)
        self.take(dict(module_files(folder)), editable)

    def take(self, found: Mapping[str, str], editable: str | None) -> None:
        """Add the files of one folder, but for packages that an earlier folder has."""
        hidden = {module_name(path) for path in self.files if not path.endswith(".pyi")}
        by_package: dict[str, dict[str, str]] = defaultdict(dict)
        for path, place in found.items():
            by_package[module_name(path).partition(".")[0]][path] = place
        for package, files in by_package.items():
            if package not in hidden:
                owners = Counter(filter(None, map(self.recorded.get, files.values())))
                usual = max(owners, key=owners.__getitem__) if owners else None
                usual = usual or self._unrecorded_owner(package, editable)
                for path, place in files.items():
                    self.files.setdefault(path, ModuleFile(place, self.recorded.get(place, usual)))

    def _unrecorded_owner(self, package: str, editable: str | None) -> str | None:
        if editable:
            listed = self._top_levels.get(editable)
            is_shipped = package in listed if listed else package not in _NOT_SHIPPED
            return editable if is_shipped else None
        listing = (name for name, packages in self._top_levels.items() if package in packages)
        namesake = project_name(package)
        return next(listing, namesake if namesake in self.distributions else None)

    def _add_distribution(self, record: Path) -> None:
        data = _bytes(record / "METADATA") or _bytes(record / "PKG-INFO") or _bytes(record)
        stated = of_wheel(data)
        if not stated.project or not stated.release:
            self.unreadable.append(str(record))
            return
        name = project_name(stated.project)
        if name in self.distributions:
            return
        # Conda builds each package from a folder, and leaves that in its record.
        is_direct = (record / "direct_url.json").exists() and "conda" not in _text(
            record / "INSTALLER"
        )
        requires = stated.requires or ()
        self.distributions[name] = Distribution(name, stated.release, requires, is_direct)
        self._top_levels[name] = set(_text(record / "top_level.txt").split())
        lines = (each for each in _text(record / "RECORD").splitlines() if len(each) < 5000)
        for row in filter(None, csv.reader(lines)):
            self.recorded[os.path.normpath(os.path.join(record.parent, row[0]))] = name


def _bytes(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _text(file: Path) -> str:
    return decoded(_bytes(file), "replace")
