"""Running git: with the user's credentials, but none of a repository's hooks."""

import os
import re
import subprocess
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
)
# Set when opcat itself runs in a hook, where they name another repository.
_OF_THE_CALLER = frozenset(
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX")
)
_PROMISOR = re.compile(r"remote\.(.+)\.promisor=true|extensions\.partialclone=(.+)")
_FETCH_BLOBS = (
    *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--stdin", "--no-tags"),
    *("--no-write-fetch-head", "--no-recurse-submodules", "--filter=blob:none"),
)


class GitFailed(BadInput):
    pass


class Git(NamedTuple):
    folder: str
    shown: str
    """The repository as a message may name it."""
    redacted: Callable[[str], str] = str

    def run(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", "--no-replace-objects", *settings, "-C", self.folder, *arguments],
                input=os.fsencode("".join(f"{line}\n" for line in lines)),
                capture_output=True,
                env={key: value for key, value in os.environ.items() if key not in _OF_THE_CALLER},
                check=False,
            )
        except FileNotFoundError:
            raise BadInput(f"{self.shown} needs git, which is not on PATH; install it") from None
        if done.returncode:
            said = " ".join(decoded(done.stderr, "replace").replace("fatal: ", "").split())
            cause = self.redacted(said) or f"git ended with status {done.returncode}"
            raise GitFailed(f"{self.shown} cannot be read: {cause[:600]}")
        return done.stdout

    def text(self, *arguments: str, lines: Sequence[str] = ()) -> str:
        return os.fsdecode(self.run(*arguments, lines=lines)).removesuffix("\n")

    def lines(self, *arguments: str, lines: Sequence[str] = ()) -> list[str]:
        """Only a line feed ends a line: a ref's name may hold any other kind of space or break."""
        return list(filter(None, self.text(*arguments, lines=lines).split("\n")))

    def subfolder(self) -> str:
        """Where `folder` is in its work tree, ending in `/`. Empty at the root."""
        return self.text("rev-parse", "--show-prefix")

    def sizes(self, ids: Sequence[str]) -> dict[str, int]:
        """Of those objects that the repository has."""
        rows = map(str.split, self.lines("cat-file", "--batch-check", lines=ids))
        return {row[0]: int(row[2]) for row in rows if len(row) == 3}

    def fetch_missing(self, commit: str, ids: Collection[str]) -> None:
        """In a partial clone, fetch a commit's blobs together, where git would one by one."""
        settings = map(_PROMISOR.fullmatch, self.lines("config", "--list"))
        remotes = [each[1] or each[2] for each in settings if each]
        if not remotes:
            return
        listed = self.lines("rev-list", "--objects", "--missing=print", "--no-walk", commit)
        if missing := sorted({each[1:] for each in listed if each[0] == "?"}.intersection(ids)):
            self.run(*_FETCH_BLOBS, "--", remotes[0], lines=missing)

    def objects(self, ids: Sequence[str]) -> dict[str, bytes]:
        """As they are stored: no filter or conversion applies."""
        output = self.run("cat-file", "--batch", "--buffer", lines=ids) if ids else b""
        found, position = {}, 0
        for each in ids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitFailed(f"{self.shown} lacks the object {each}; fetch it again")
            position = start + int(size) + 1
            found[each] = output[start : position - 1]
        return found
