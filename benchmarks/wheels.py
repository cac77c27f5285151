"""The wheels that are measured, and what reading one from the index costs."""

import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import requests
from packaging.requirements import Requirement

from catalog.model.releases.versions import version_key
from ingest.readers.tree import no_progress
from ingest.sources.index import Index
from ingest.sources.package import Package
from ingest.trees import wanted_files

SOURCE_SUFFIXES = (".py", ".pyi")


class Release(NamedTuple):
    package: str
    wheel: Path
    unpacked: Path
    """Its Python files, for griffe."""


def local_releases(folder: Path, *requirements: str) -> dict[str, Release]:
    """The releases on the index, by version, downloaded whole and kept for the next run."""
    releases = {}
    with closing(Index(None)) as index:
        packages = [
            each for one in requirements for each in index.packages(Requirement(one), print)
        ]
    for package in sorted(packages, key=lambda each: version_key(each.release)):
        unpacked = folder / f"{package.project}-{package.release}"
        release = Release(package.project, folder / package.name, unpacked)
        if not release.wheel.exists():
            _download(package, folder)
        if not release.unpacked.exists():
            with zipfile.ZipFile(release.wheel) as wheel:
                sources = [name for name in wheel.namelist() if name.endswith(SOURCE_SUFFIXES)]
                wheel.extractall(folder / "unpacking", sources)
            (folder / "unpacking").rename(release.unpacked)
        releases[package.release] = release
    return releases


def _download(package: Package, folder: Path) -> None:
    python, abi, platform = (package.tags or "").split("-")
    tags = ["--python-version", python.removeprefix("cp"), "--abi", abi, "--platform", platform]
    tags = [] if platform == "any" else tags
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        "--dest",
        str(folder),
    ]
    subprocess.run([*command, *tags, f"{package.project}==={package.release}"], check=True)


def bytes_fetched(version: str) -> int:
    """The bodies of all responses that reading a release from the index takes."""
    sizes = []
    send = requests.Session.send

    def counting(session: requests.Session, request: Any, **options: Any) -> requests.Response:
        response = send(session, request, **options)
        sizes.append(int(response.headers.get("Content-Length", 0)))
        return response

    with patch.object(requests.Session, "send", counting), closing(Index(None)) as index:
        (package,) = index.packages(Requirement(f"mindspore=={version}"), print)
        with package.open(no_progress) as contents:
            contents.files.read(wanted_files(package.project, contents.files, contents.layout))
    return sum(sizes)
