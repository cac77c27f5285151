"""A package index that speaks the simple API, in its JSON or its HTML form."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pypi_simple
import requests
from packaging.requirements import Requirement

from catalog.model.errors import BadInput
from catalog.model.releases.versions import pep440, project_name
from ingest.sources import limits, remote_wheel
from ingest.sources.blob import Blob
from ingest.sources.choice import IndexFile, choose, earliest_upload
from ingest.sources.connection import Connection, Refused, chunks
from ingest.sources.package import Contents, Package, Progress, Wanted
from ingest.sources.pip_settings import pip_settings
from ingest.sources.wheel import Wheel, same_tags, tags_in


class Index:
    def __init__(self, url: str | None) -> None:
        settings = pip_settings()
        self._url = url or settings.index_url or pypi_simple.PYPI_SIMPLE_ENDPOINT
        on_disk = self._url.startswith("file:")
        self._connection = None if on_disk else Connection(self._url, settings)
        self._files: dict[str, list[IndexFile] | None] = {}

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def packages(self, requirement: Requirement, warn: Callable[[str], None]) -> list[Package]:
        project = project_name(requirement.name)
        files = self._files_of(project)
        if files is None:
            place = self._connection.origin if self._connection else self._url
            raise BadInput(f"the index at {place} has no project named {project}")
        return [self._package(project, file, files) for file in choose(requirement, files, warn)]

    def build(self, project: str, release: str, tags: str) -> Package | None:
        """Exactly this build, yanked or not."""
        files = self._files_of(project) or []
        for file in files:
            if file.version == pep440(release) and file.tags and same_tags(file.tags, tags):
                return self._package(project, file, files)
        return None

    def _package(self, project: str, file: IndexFile, files: list[IndexFile]) -> Package:
        load = partial(self._load, project, file)
        released_at = earliest_upload(files, file.version)
        release, name = str(file.version), file.filename
        return Package(project, release, name, lambda: file.sha256, load, file.tags, released_at)

    def _files_of(self, project: str) -> list[IndexFile] | None:
        if project not in self._files:
            try:
                page = self._page(project)
                self._files[project] = list(_index_files(project, page)) if page else None
            except (ValueError, RecursionError, pypi_simple.UnsupportedRepoVersionError):
                raise BadInput(
                    f"the index's page for {project} is not in a form of the simple API "
                    "that opcat knows; check --index-url"
                ) from None
        return self._files[project]

    def _page(self, project: str) -> pypi_simple.ProjectPage | None:
        if not self._connection:
            path = _local_path(self._url) / project / "index.html"
            if not path.is_file():
                return None
            return pypi_simple.ProjectPage.from_html(project, path.read_bytes(), path.as_uri())
        what = f"the list of {project}'s files"

        def consume(response: requests.Response) -> pypi_simple.ProjectPage:
            body = b"".join(chunks(response, what, limits.INDEX_PAGE_BYTES))
            if "json" in response.headers.get("Content-Type", ""):
                return pypi_simple.ProjectPage.from_json_data(json.loads(body), response.url)
            return pypi_simple.ProjectPage.from_html(project, body, response.url)

        url = f"{self._connection.url.rstrip('/')}/{project}/"
        headers = {"Accept": pypi_simple.ACCEPT_JSON_PREFERRED}
        try:
            return self._connection.get(what, url, headers, consume)
        except Refused as refusal:
            if refusal.status == 404:
                return None
            raise

    def _load(self, project: str, file: IndexFile, wanted: Wanted, progress: Progress) -> Contents:
        def read(blob: Blob) -> Contents:
            wheel = Wheel(file.filename, blob)
            contents = wheel.contents(wanted, progress)
            _check_identity(project, file, *wheel.identity())
            return contents

        whole: AbstractContextManager[IO[bytes]]
        if self._connection:
            try:
                return read(remote_wheel.ranged(self._connection, file.filename, file.url))
            except remote_wheel.RangesIgnored:
                whole = remote_wheel.downloaded(self._connection, file.filename, file.url, progress)
        else:
            whole = _local_path(file.url).open("rb")
        with whole as stream:
            blob, sha256 = remote_wheel.verified(file.filename, stream, file.sha256)
            return read(blob)._replace(verified_sha256=sha256)


def _index_files(project: str, page: pypi_simple.ProjectPage) -> Iterator[IndexFile]:
    for each in page.packages:
        version = pep440(each.version or "")
        if version is None or project_name(each.project or "") != project:
            continue
        uploaded, sha256 = each.upload_time, each.digests.get("sha256", "").lower()
        yield IndexFile(
            filename=each.filename,
            url=each.url,
            version=version,
            tags=tags_in(each.filename),
            sha256=sha256 if re.fullmatch("[0-9a-f]{64}", sha256) else None,
            uploaded=uploaded and uploaded.replace(tzinfo=uploaded.tzinfo or UTC),
            yanked=each.is_yanked,
        )


def _check_identity(project: str, file: IndexFile, found_project: str, found_release: str) -> None:
    found = pep440(found_release)
    # A build's metadata may keep a local version, such as +cu117, that its name has lost.
    if found_project != project or not found or pep440(found.public) != pep440(file.version.public):
        raise BadInput(f"{file.filename}: its metadata says it is {found_project} {found_release}")


def _local_path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path)).absolute()
