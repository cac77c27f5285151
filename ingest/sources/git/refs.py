"""Finding commits by name, in a repository on disk or in one that has to be fetched."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.versions import pep440
from ingest.sources.git.command import Git, GitFailed

TAGS = "refs/tags/"

_NAMED_REF = re.compile(r"refs/(?:tags|heads|remotes/[^/]+)/(.+)")
_NEEDS_HISTORY = re.compile(r"[0-9a-fA-F]{4,64}|.+[~^].*")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


class Revision(NamedTuple):
    ref: str
    """As it was given, or a tag's own name."""
    commit: str
    version: str | None


def version_of(full_name: str) -> str | None:
    """Of a tag or a branch. A commit's id may look like a version, and is none."""
    named = _NAMED_REF.fullmatch(full_name)
    version = pep440(named[1]) if named else None
    return str(version) if version else None


def tagged(git: Git, names: Collection[str]) -> list[Revision]:
    """Those of the tags that are versions, and of a commit."""
    versions = [name for name in names if version_of(name)]
    return [
        Revision(name.removeprefix(TAGS), commit, version_of(name))
        for name, commit in zip(versions, _commits(git, versions), strict=True)
        if commit
    ]


def resolved(git: Git, ref: str, names: Collection[str]) -> Revision:
    """A branch that the clone has only from its remote is found too, as by `git checkout`."""
    remotes = sorted(n for n in names if re.fullmatch(rf"refs/remotes/[^/]+/{re.escape(ref)}", n))
    spellings = [*_spellings(ref), f"refs/remotes/{ref}", f"refs/remotes/origin/{ref}", *remotes]
    full_name = next((each for each in spellings if each in names), None)
    (commit,) = _commits(git, [full_name or ref])
    if commit:
        return Revision(ref, commit, version_of(full_name or ""))
    raise unknown(git, ref, names)


def local_names(git: Git) -> list[str]:
    return git.lines("for-each-ref", "--format=%(refname)")


def is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


def fetch(git: Git, url: str, ref: str | None) -> tuple[str | None, list[str]]:
    """Into an empty folder, and no more history than is needed.

    Returns what to resolve in place of `ref`, and all of the remote's names.
    """
    rows = (each.split("\t", 1) for each in git.lines("ls-remote", "--", url))
    ids = {name: object_id for object_id, name in rows if not name.endswith("^{}")}
    uses_sha256 = any(len(each) == 64 for each in ids.values())
    git.run("init", "--bare", "--template=", *(["--object-format=sha256"] if uses_sha256 else []))
    if ref is None:
        _fetch_tips(git, url, [name for name in ids if name.startswith(TAGS) and version_of(name)])
    elif name := next((each for each in _spellings(ref) if each in ids), None):
        _fetch_tips(git, url, [name])
        return (ids[name] if name == "HEAD" else ref), list(ids)
    elif _NEEDS_HISTORY.fullmatch(ref):
        git.run(*_FETCH, "--", url, "+refs/heads/*:refs/heads/*", f"+{TAGS}*:{TAGS}*")
        ref = re.sub(r"^HEAD(?=[~^])", ids.get("HEAD", "HEAD"), ref)
    else:
        raise unknown(git, ref, ids)
    return ref, list(ids)


def unknown(git: Git, ref: str, names: Collection[str]) -> BadInput:
    lacks = f"{git.shown} has no tag, branch or commit {ref}"
    if is_shallow(git):
        return BadInput(f"{lacks}: it is a shallow clone. Run `git fetch --unshallow --tags` in it")
    tags = [name.removeprefix(TAGS) for name in names if name.startswith(TAGS) and version_of(name)]
    newest = sorted(tags, key=lambda tag: pep440(tag) or 0)[-5:]
    return BadInput(f"{lacks}; its newest tags are {', '.join(newest)}" if newest else lacks)


def _fetch_tips(git: Git, url: str, names: Sequence[str]) -> None:
    wanted = [name if name == "HEAD" else f"+{name}:{name}" for name in names]
    if not wanted:
        return
    with suppress(GitFailed):  # A plain file server cannot cut history short.
        git.run(*_FETCH, "--depth=1", "--stdin", "--", url, lines=wanted)
        return
    git.run(*_FETCH, "--stdin", "--", url, lines=wanted)


def _spellings(ref: str) -> list[str]:
    return [ref, f"refs/{ref}", f"{TAGS}{ref}", f"refs/heads/{ref}"]


def _commits(git: Git, refs: Sequence[str]) -> Iterator[str | None]:
    """The names go by standard input, where none can be taken for an option."""
    asked = [f"{ref}^{{commit}}" for ref in refs]
    for line in git.lines("cat-file", "--batch-check", lines=asked):
        found = re.fullmatch(r"([0-9a-f]+) commit \d+", line)
        yield found[1] if found else None
