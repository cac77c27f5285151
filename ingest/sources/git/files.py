"""The files of one commit."""

import os
from collections.abc import Collection

from catalog.model.errors import BadInput
from ingest.sources import limits
from ingest.sources.git.command import Git
from ingest.sources.links import followed
from ingest.sources.package import is_compiled

_LINK, _SUBMODULE = "120000", "160000"


class CommitFiles:
    """Where git runs in a subfolder of a work tree, they are that folder's."""

    def __init__(self, git: Git, name: str, commit: str) -> None:
        self._git = git
        self._name = name
        self._commit = commit
        self._budget = limits.UnpackBudget(name)
        rows = git.text("ls-tree", "-r", "-z", commit).split("\0")[:-1]
        limits.check_member_count(name, len(rows))
        blobs: dict[str, str] = {}
        links: dict[str, str] = {}
        submodules: dict[str, str] = {}
        for row in rows:
            description, _, path = row.partition("\t")
            mode, _, object_id = description.split()
            {_LINK: links, _SUBMODULE: submodules}.get(mode, blobs)[path] = object_id
        targets = {path: os.fsdecode(data) for path, data in self._read(links).items()}
        self._blobs, broken = followed(name, blobs, targets)
        self.elsewhere = [*submodules, *broken]

    @property
    def paths(self) -> Collection[str]:
        return self._blobs.keys()

    def content_id(self, path: str) -> str | None:
        return None if is_compiled(path) else self._blobs[path]

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        data = self._read({path: self._blobs[path] for path in paths if not is_compiled(path)})
        return {path: data.get(path, b"") for path in paths}

    def _read(self, blobs: dict[str, str]) -> dict[str, bytes]:
        if not blobs:
            return {}
        ids = sorted(set(blobs.values()))
        self._git.fetch_missing(self._commit, ids)
        sizes = self._git.sizes(ids)
        if lost := [path for path, each in blobs.items() if each not in sizes]:
            raise BadInput(f"{self._name}: the repository lacks {min(lost)}; clone it whole")
        self._budget.spend({path: sizes[each] for path, each in blobs.items()})
        data = self._git.objects(ids)
        return {path: data[each] for path, each in blobs.items()}
