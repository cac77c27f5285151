"""A package index that speaks the simple API, in its JSON or its HTML form."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pypi_simple
import requests
from packaging.requirements import Requirement
from packaging.version import Version

from catalog.model.errors import BadInput
from catalog.model.releases.listing import ListedRelease, Listing, united
from catalog.model.releases.versions import pep440, project_name
from ingest.readers.tree import Progress
from ingest.sources import limits
from ingest.sources.archives.opening import contents_of, open_archive
from ingest.sources.archives.wheel import Wheel, same_tags, tags_in
from ingest.sources.archives.zips import Zip
from ingest.sources.index import transfer
from ingest.sources.index.choice import IndexFile, choose, earliest_upload, last_build, suit_python
from ingest.sources.index.connection import Connection, Refused, chunks
from ingest.sources.index.pip_settings import pip_settings
from ingest.sources.metadata import Metadata
from ingest.sources.package import OpenPackage, Package

# In order of preference, with the length of each in hex.
_DIGESTS = {"sha256": 64, "sha512": 128, "sha384": 96, "sha224": 56, "sha1": 40, "md5": 32}


class NoSuchProject(BadInput):
    pass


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

    def packages(
        self, requirement: Requirement, note: Callable[[str], None], sdist: bool = False
    ) -> list[Package]:
        project = project_name(requirement.name)
        files = self._known_files(project)
        chosen = choose(requirement, files, note, sdist)
        listing = self.listing(project)
        return [
            replace(self._package(project, file, files), release=str(release), listing=listing)
            for release, file in chosen.items()
        ]

    def listing(self, project: str) -> Listing:
        """Return every release that has a file here."""
        address = self._connection.url if self._connection else self._url
        # The log may be published, and a private index's address is not for its readers.
        origin = f"index {hashlib.sha256(address.rstrip('/').encode()).hexdigest()[:8]}"
        return Listing(origin, tuple(_releases(self._files_of(project_name(project)) or ())))

    def readable(self, project: str, python: str | None = None) -> list[ListedRelease]:
        """Return the releases that have a wheel or an sdist, for a Python or any, oldest first."""
        files = [file for file in self._known_files(project) if file.tags or file.is_sdist]
        return _releases(suit_python(files, python) if python else files)

    def build(self, project: str, release: str, tags: str) -> Package | None:
        """Exactly this build, yanked or not."""
        files = self._files_of(project) or []
        uploads = [file for file in files if file.version == pep440(release)]
        for file in uploads:
            if file.tags and same_tags(file.tags, tags):
                return self._package(project, last_build(uploads, file.tags), files)
        return None

    def _package(self, project: str, file: IndexFile, files: list[IndexFile]) -> Package:
        opened = partial(self._opened, project, file)
        released_at = earliest_upload(files, file.version)
        release, name = str(file.version), file.filename
        package = Package(project, release, name, lambda: file.sha256, opened, file.tags)
        return replace(package, released_at=released_at, incidental=file.is_sdist)

    def _known_files(self, project: str) -> list[IndexFile]:
        if (files := self._files_of(project)) is None:
            place = self._connection.origin if self._connection else self._url
            raise NoSuchProject(f"the index at {place} has no project named {project}")
        return files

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
            if refusal.status == 403:
                other_cause = f"Some indexes also say this if they have no project named {project}"
                raise BadInput(f"{refusal}. {other_cause}") from None
            raise

    @contextmanager
    def _opened(self, project: str, file: IndexFile, progress: Progress) -> Iterator[OpenPackage]:
        with ExitStack() as cleanup:
            if self._connection and file.tags:
                blob = transfer.RemoteBlob(self._connection, file, progress, cleanup)
                wheel = Wheel(Zip(file.filename, blob, progress))
                _check_identity(project, file, wheel.metadata)
                yield contents_of(wheel)._replace(verified_sha256=lambda _: blob.verified_sha256)
                return
            copy = cleanup.enter_context(
                transfer.downloaded(self._connection, file, progress)
                if self._connection
                else _local_path(file.url).open("rb")
            )
            sha256 = transfer.verified(file, copy)
            archive = open_archive(file.filename, copy, project)
            _check_identity(project, file, archive.metadata)
            yield contents_of(archive)._replace(verified_sha256=lambda _: sha256)


def _releases(files: Iterable[IndexFile]) -> list[ListedRelease]:
    return united(
        ListedRelease(
            str(file.version),
            file.uploaded.astimezone(UTC).date().isoformat() if file.uploaded else None,
            file.yanked,
        )
        for file in files
    )


def _index_files(project: str, page: pypi_simple.ProjectPage) -> Iterator[IndexFile]:
    for each in page.packages:
        # A link's text may be shortened, as nginx does.
        filename = unquote(urlsplit(each.url).path).rpartition("/")[2]
        if not (version := _version_in(filename, project)):
            filename, version = each.filename, _version_in(each.filename, project)
        if version is None:
            continue
        uploaded = each.upload_time
        given = {algorithm.lower(): value.lower() for algorithm, value in each.digests.items()}
        digests = (
            (algorithm, given[algorithm])
            for algorithm, length in _DIGESTS.items()
            if re.fullmatch(f"[0-9a-f]{{{length}}}", given.get(algorithm, ""))
        )
        yield IndexFile(
            filename=filename,
            url=each.url,
            version=version,
            tags=tags_in(filename),
            digest=next(digests, None),
            uploaded=uploaded and uploaded.replace(tzinfo=uploaded.tzinfo or UTC),
            yanked=each.is_yanked,
            requires_python=each.requires_python,
        )


def _version_in(filename: str, project: str) -> Version | None:
    try:
        name, version, _ = pypi_simple.parse_filename(filename, project)
    except pypi_simple.UnparsableFilenameError:
        return None
    return pep440(version) if project_name(name) == project else None


def _check_identity(project: str, file: IndexFile, stated: Metadata) -> None:
    listed = Metadata(project, str(file.version))
    found_project, found_release = stated.or_else(listed).names(file.filename)
    found = pep440(found_release)
    # A build's metadata may keep a local version, such as +cu117, that its name has lost.
    if found_project != project or not found or pep440(found.public) != pep440(file.version.public):
        raise BadInput(f"{file.filename}: its metadata says it is {found_project} {found_release}")


def _local_path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path)).absolute()
