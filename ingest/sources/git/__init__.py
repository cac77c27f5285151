"""Commits of a git repository, read as objects: nothing is checked out."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby

from catalog.model.errors import BadInput
from catalog.model.releases.listing import ListedRelease, Listing
from catalog.model.releases.versions import VersionKey, project_name, release_name, version_key
from catalog.model.text import printable
from catalog.reports.wording import ingests
from ingest.readers.tree import Progress
from ingest.sources.git import refs
from ingest.sources.git.address import Address
from ingest.sources.git.command import Git
from ingest.sources.git.files import CommitFiles
from ingest.sources.git.refs import Revision
from ingest.sources.layout import Checkout, read_checkout
from ingest.sources.metadata import Metadata
from ingest.sources.package import OpenPackage, Package

_COMMITTED = re.compile(rb"^committer .*> (\d{1,11}) [+-]\d+$", re.MULTILINE)
_NO_DATE = datetime.min.replace(tzinfo=UTC)


def git_packages(
    address: Address, fallback: Metadata, cleanup: ExitStack, note: Callable[[str], None]
) -> list[Package]:
    """They can be opened until `cleanup` is closed."""
    address.check()
    if address.is_remote:
        folder = tempfile.TemporaryDirectory(prefix="opcat-", ignore_cleanup_errors=True)
        git = Git(cleanup.enter_context(folder), address.shown, address.redacted)
        ref, names = refs.fetch(git, address.repository, address.ref)
    elif os.path.isdir(address.repository):
        git = Git(address.repository, address.shown)
        ref, names = address.ref, refs.local_names(git)
    else:
        raise BadInput(f"{address.shown}: no such folder, and not a URL")
    if ref and address.ref:
        revisions = [refs.resolved(git, ref, names)._replace(ref=address.ref)]
    else:
        revisions = _versions(git, [name for name in names if name.startswith(refs.TAGS)], note)
    listing = _listing(git, address, names, revisions[0])
    return [replace(each, listing=listing) for each in _packages(git, address, revisions, fallback)]


def _listing(git: Git, address: Address, names: Sequence[str], read: Revision) -> Listing | None:
    """Return the tags that are versions, unless they may be only some, or of something else."""
    tags = (name for name in names if name.startswith(refs.TAGS))
    versions = sorted(set(filter(None, map(refs.version_of, tags))))
    if read.version not in versions or (not address.is_remote and refs.is_shallow(git)):
        return None
    return Listing(f"repository {address.name}", tuple(map(ListedRelease, versions)))


def _versions(git: Git, tags: Sequence[str], note: Callable[[str], None]) -> list[Revision]:
    """Oldest first."""
    found = refs.tagged(git, tags)
    skipped = sorted({tag.removeprefix(refs.TAGS) for tag in tags} - {each.ref for each in found})
    if not found:
        shallow = ", and it is a shallow clone" if refs.is_shallow(git) else ""
        raise BadInput(
            f"{git.shown} has no tag that is a version{shallow}; "
            f"name a tag, a branch or a commit, as in {git.shown}#HEAD"
        )
    if skipped:
        note(ingests.tags_skipped(git.shown, skipped))
    by_version = groupby(sorted(found, key=_order), _order)
    return [_last_committed(git, list(alike), note) for _, alike in by_version]


def _order(revision: Revision) -> VersionKey:
    return version_key(revision.version or "")


def _last_committed(git: Git, alike: Sequence[Revision], note: Callable[[str], None]) -> Revision:
    """Of tags that spell one version, such as `2.0` and `v2.0.0`."""
    ids = sorted({each.commit for each in alike})
    if len(ids) == 1:
        return alike[0]
    commits = git.objects(ids)
    last = max(alike, key=lambda each: _committed(commits[each.commit]) or _NO_DATE)
    note(ingests.tags_alike(git.shown, [each.ref for each in alike], last.ref))
    return last


def _committed(commit: bytes) -> datetime | None:
    found = _COMMITTED.search(commit)
    return datetime.fromtimestamp(int(found[1]), UTC) if found else None


def _packages(
    git: Git, address: Address, revisions: Sequence[Revision], fallback: Metadata
) -> Iterator[Package]:
    # One name for the whole history, whatever older packaging files called it.
    project = fallback.project or _survey(git, address, revisions[-1], None)[1].metadata.project
    if not project:
        raise BadInput(f"{git.shown} has no metadata that names its project; give --project")
    subfolder = os.fsencode(git.subfolder())
    commits = git.objects(sorted({each.commit for each in revisions}))
    for each in revisions:
        release = each.version or fallback.release
        if not release:
            raise BadInput(f"{git.shown}#{each.ref} is not named by a version; give --release")
        sha256 = hashlib.sha256(commits[each.commit] + subfolder).hexdigest()
        yield Package(
            project_name(project),
            release_name(release),
            _name(address, each),
            partial(str, sha256),
            partial(_opened, git, address, each, project, sha256),
            released_at=_committed(commits[each.commit]),
            commit=each.commit,
            incidental=address.ref is None,
        )


def _name(address: Address, revision: Revision) -> str:
    return f"{address.name}#{printable(revision.ref)}"


def _survey(
    git: Git, address: Address, revision: Revision, project: str | None
) -> tuple[CommitFiles, Checkout]:
    name = _name(address, revision)
    files = CommitFiles(git, name, revision.commit)
    return files, read_checkout(name, address.name, files, project, files.elsewhere)


@contextmanager
def _opened(
    git: Git, address: Address, revision: Revision, project: str, sha256: str, progress: Progress
) -> Iterator[OpenPackage]:
    files, checkout = _survey(git, address, revision, project)
    subfolder = git.subfolder()
    yield OpenPackage(
        files,
        checkout.layout,
        lambda _: sha256,
        elsewhere=files.elsewhere,
        in_repository=lambda path: subfolder + path,
    )
