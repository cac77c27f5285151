"""Which of a project's files on an index to read: one for each release."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from catalog.model.errors import BadInput
from catalog.model.releases.versions import pep440, without_local
from catalog.reports.wording import ingests

# In order of preference. Linux builds are the fullest: MindSpore's others lack whole packages.
_PLATFORMS = ("linux.*x86_64", "^any$", "linux", "macosx", "win", "")
# Any fixed version would do: it keeps the choice the same on every machine.
_PYTHON_MINOR = 11
_SDIST_ENDINGS = (".tar.gz", ".tgz", ".zip", ".tar.bz2", ".tar.xz", ".tar")


class IndexFile(NamedTuple):
    filename: str
    url: str
    version: Version
    tags: str | None
    """None for a file that is not a wheel."""
    digest: tuple[str, str] | None
    """The best that the index gives: the algorithm, and the value in hex."""
    uploaded: datetime | None
    yanked: bool
    requires_python: str | None = None

    @property
    def sha256(self) -> str | None:
        return self.digest[1] if self.digest and self.digest[0] == "sha256" else None

    @property
    def is_sdist(self) -> bool:
        return self.filename.lower().endswith(_SDIST_ENDINGS)


def choose(
    requirement: Requirement, files: Sequence[IndexFile], note: Callable[[str], None], sdist: bool
) -> dict[Version, IndexFile]:
    """By release, oldest first. Pre-releases count; yanked files only for an exact pin."""
    pinned = any(
        each.operator in ("==", "===") and "*" not in each.version for each in requirement.specifier
    )
    candidates, skipped, unbuilt = {}, [], []
    for version, uploads in _matching(requirement, files, note).items():
        release = f"{requirement.name} {version}"
        wheels = [] if sdist else [file for file in uploads if file.tags]
        readable = wheels or [file for file in uploads if file.is_sdist]
        usable = [file for file in readable if not file.yanked]
        if readable and not usable and pinned:
            note(ingests.yanked(release))
            usable = readable
        if usable:
            candidates[version] = usable
            unbuilt += [] if wheels or sdist else [str(version)]
        elif readable:
            skipped.append(ingests.skipped_as_yanked(release))
        else:
            skipped.append(ingests.skipped_without_files(release, sdist=sdist))
    if not candidates:
        raise BadInput("\n".join([f"nothing to read for {requirement}:", *skipped]))
    for line in skipped:
        note(line)
    if unbuilt:
        note(ingests.read_from_sdist(requirement.name, unbuilt))
    platforms = [{_platform(file) for file in each} for each in candidates.values() if each[0].tags]
    shared = set.intersection(*platforms) if platforms else set()
    return {version: _best(each, shared) for version, each in candidates.items()}


def suit_python(files: Sequence[IndexFile], python: str) -> list[IndexFile]:
    """Return those that pip would install for a Python such as `3.11`, with nothing to compile."""
    minor = int(python.partition(".")[2])
    compiled = {file.version for file in files if file.tags and not file.tags.endswith("-any")}

    def suits(file: IndexFile) -> bool:
        with suppress(InvalidSpecifier):
            if f"{python}.99" not in SpecifierSet(file.requires_python or ""):
                return False
        if file.tags is None:
            return file.version not in compiled
        built_for = [int(each) for each in re.findall(r"cp3(\d{1,2})\b", file.tags)]
        if "-abi3-" in file.tags:
            return min(built_for, default=0) <= minor
        return minor in built_for or "py3" in file.tags

    return list(filter(suits, files))


def last_build(files: Iterable[IndexFile], tags: str | None) -> IndexFile:
    """Among a release's wheels with these tags, the highest build tag wins, as with pip."""
    alike = (file for file in files if file.tags == tags)
    return max(alike, key=lambda file: parse_wheel_filename(file.filename)[2])


def _matching(
    requirement: Requirement, files: Sequence[IndexFile], note: Callable[[str], None]
) -> dict[Version, list[IndexFile]]:
    def admitted(specifier: SpecifierSet) -> dict[Version, list[IndexFile]]:
        releases = defaultdict(list)
        for file in sorted(files, key=lambda file: file.version):
            if specifier.contains(file.version, prereleases=True):
                # `2.1.1+cpu` is a build of 2.1.1, unless it is asked for by that name.
                release = file.version if "+" in str(specifier) else Version(file.version.public)
                releases[release].append(file)
        return releases

    if releases := admitted(requirement.specifier):
        return releases
    # `pip freeze` says torch==2.13.0+cpu, a build that only its maker's own index has.
    public = [f"{each.operator}{without_local(each.version)}" for each in requirement.specifier]
    if releases := admitted(SpecifierSet(",".join(public))):
        note(ingests.without_local_build(str(requirement), str(max(releases))))
        return releases
    raise BadInput(f"no release on the index matches {requirement}; {_offer(files)}")


def _best(files: Sequence[IndexFile], shared_platforms: set[int]) -> IndexFile:
    if files[0].tags is None:
        return min(files, key=lambda e: (e.version, not e.filename.endswith(".gz"), e.filename))
    best = min(files, key=lambda file: (_rank(file, shared_platforms), file.version))
    return last_build((file for file in files if file.version == best.version), best.tags)


def earliest_upload(files: Iterable[IndexFile], version: Version) -> datetime | None:
    builds = (file for file in files if pep440(file.version.public) == pep440(version.public))
    return min(filter(None, (file.uploaded for file in builds)), default=None)


def _platform(file: IndexFile) -> int:
    tag = (file.tags or "").rpartition("-")[2]
    return next(rank for rank, pattern in enumerate(_PLATFORMS) if re.search(pattern, tag))


def _rank(file: IndexFile, shared_platforms: set[int]) -> tuple[bool, int, int, int, str]:
    platform = _platform(file)
    python = re.match(r"cp3(\d{1,2})|py3|py2\.py3", file.tags or "")
    distance = abs(int(python[1] or _PYTHON_MINOR) - _PYTHON_MINOR) if python else 100
    # Of the rest, the plainest name: no free-threaded or debug variant.
    tags = file.tags or ""
    return platform not in shared_platforms, platform, distance, len(tags), tags


def _offer(files: Sequence[IndexFile]) -> str:
    versions = [str(version) for version in sorted({file.version for file in files})]
    if not versions:
        return "it lists no files"
    return f"it has {'..., ' if len(versions) > 15 else ''}{', '.join(versions[-15:])}"
