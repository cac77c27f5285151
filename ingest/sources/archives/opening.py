"""Telling a wheel from an sdist, and opening either."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO

from catalog.model.errors import BadInput
from ingest.readers.tree import Progress, no_progress
from ingest.sources.archives.blob import LocalBlob
from ingest.sources.archives.sdist import Sdist
from ingest.sources.archives.tars import Tar, is_tar
from ingest.sources.archives.wheel import Wheel, is_wheel, tags_in
from ingest.sources.archives.zips import ZIP_MAGIC, Zip
from ingest.sources.metadata import Metadata
from ingest.sources.package import OpenPackage, Package

START_BYTES = 512


def is_archive(start: bytes) -> bool:
    return start.startswith(ZIP_MAGIC) or is_tar(start)


def open_archive(name: str, file: IO[bytes], project: str | None) -> Wheel | Sdist:
    file.seek(0)
    if is_tar(file.read(START_BYTES)):
        return Sdist(Tar(name, file), project)
    archive = Zip(name, LocalBlob(file), no_progress)
    return Wheel(archive) if name.endswith(".whl") or is_wheel(archive) else Sdist(archive, project)


def local_archive(path: Path, name: str, fallback: Metadata) -> Package:
    identified = _stamp(path)
    with path.open("rb") as file:
        archive = open_archive(name, file, fallback.project)
        project, release = archive.metadata.or_else(fallback).names(name)
        tags = (tags_in(name) or archive.tags()) if isinstance(archive, Wheel) else None

    @cache
    def sha256() -> str:
        with path.open("rb") as file:
            return LocalBlob(file).sha256()

    def sha256_if_readable() -> str | None:
        """`open` then reports the fault, as that of this one source."""
        try:
            return sha256()
        except OSError:
            return None

    def verified_sha256(hashing: Future[str], _: object) -> str:
        digest = hashing.result()
        if _stamp(path) != identified:
            raise BadInput(f"{name} changed while it was being read; run again")
        return digest

    @contextmanager
    def opened(progress: Progress) -> Iterator[OpenPackage]:
        # Parsing can start long before the whole file is hashed.
        with ThreadPoolExecutor(1, "hash") as background, path.open("rb") as file:
            verified = partial(verified_sha256, background.submit(sha256))
            contents = contents_of(open_archive(name, file, fallback.project))
            yield contents._replace(verified_sha256=verified)

    return Package(project, release, name, sha256_if_readable, opened, tags)


def contents_of(archive: Wheel | Sdist) -> OpenPackage:
    """With no digest verified."""
    contents = OpenPackage(archive, archive.layout, lambda _: None)
    if isinstance(archive, Wheel):
        return contents._replace(warnings=archive.warnings)
    return contents._replace(elsewhere=archive.elsewhere)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
