"""Which of a project's files on an index to read: one wheel for each release."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from catalog.model.errors import BadInput

# In order of preference. Linux builds are the fullest: MindSpore's others lack whole packages.
_PLATFORMS = ("linux.*x86_64", "^any$", "linux", "macosx", "win", "")
# Any fixed version would do: it keeps the choice the same on every machine.
_PYTHON_MINOR = 11


class IndexFile(NamedTuple):
    filename: str
    url: str
    version: Version
    tags: str | None
    """None for a file that is not a wheel."""
    sha256: str | None
    uploaded: datetime | None
    yanked: bool


def choose(
    requirement: Requirement, files: Sequence[IndexFile], warn: Callable[[str], None]
) -> list[IndexFile]:
    """Oldest first. Pre-releases count; yanked files only for an exact pin, as with pip."""
    releases: dict[Version, list[IndexFile]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.version):
        if requirement.specifier.contains(file.version, prereleases=True):
            releases[file.version].append(file)
    if not releases:
        raise BadInput(f"no release on the index matches {requirement}; {_offer(files)}")

    pinned = any(
        each.operator in ("==", "===") and "*" not in each.version for each in requirement.specifier
    )
    candidates, skipped = [], []
    for version, uploads in releases.items():
        wheels = [file for file in uploads if file.tags]
        usable = [file for file in wheels if not file.yanked]
        if wheels and not usable and pinned:
            warn(f"{requirement.name} {version} was yanked from the index")
            usable = wheels
        if usable:
            candidates.append(usable)
        else:
            why = "it was yanked (pin it with == to read it)" if wheels else "it has no wheel"
            skipped.append(f"{requirement.name} {version} is skipped: {why}")
    if not candidates:
        raise BadInput("\n".join([f"nothing to read for {requirement}:", *skipped]))
    for line in skipped:
        warn(line)

    shared = set.intersection(*({_platform(file) for file in each} for each in candidates))
    return [min(each, key=lambda file: _rank(file, shared)) for each in candidates]


def earliest_upload(files: Iterable[IndexFile], version: Version) -> datetime | None:
    return min((f.uploaded for f in files if f.version == version and f.uploaded), default=None)


def _platform(file: IndexFile) -> int:
    tag = (file.tags or "").rpartition("-")[2]
    return next(rank for rank, pattern in enumerate(_PLATFORMS) if re.search(pattern, tag))


def _rank(file: IndexFile, shared_platforms: set[int]) -> tuple[bool, int, int, int, str]:
    platform = _platform(file)
    python = re.match(r"cp3(\d{1,2})|py3|py2\.py3", file.tags or "")
    distance = abs(int(python[1] or _PYTHON_MINOR) - _PYTHON_MINOR) if python else 100
    # Of the rest, the plainest name: no free-threaded or debug variant.
    return platform not in shared_platforms, platform, distance, len(file.filename), file.filename


def _offer(files: Sequence[IndexFile]) -> str:
    versions = [str(version) for version in sorted({file.version for file in files})]
    if not versions:
        return "it lists no files"
    return f"it has {'..., ' if len(versions) > 15 else ''}{', '.join(versions[-15:])}"
