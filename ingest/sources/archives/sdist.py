"""A source distribution, or any other archive of a checkout. Nothing is unpacked onto disk."""

import stat
from collections.abc import Collection
from pathlib import PurePosixPath

from catalog.model.decoding import decoded
from ingest.sources.archives.tars import Tar
from ingest.sources.archives.zips import Zip
from ingest.sources.layout import read_checkout
from ingest.sources.links import followed, submodules_in


class Sdist:
    """Its paths are from the one folder that holds everything, if there is one."""

    def __init__(self, archive: Tar | Zip, project: str | None) -> None:
        self._archive = archive
        links = archive.links if isinstance(archive, Tar) else _links_in(archive)
        # macOS adds resource forks beside the folder.
        members = [each for each in archive.members if not each.startswith(("__MACOSX/", "._"))]
        tops = {member.partition("/")[:2] for member in members}
        prefix = "".join(min(tops)) if len(tops) == 1 and min(tops)[1] else ""
        self._members, self.elsewhere = followed(
            archive.name,
            {each.removeprefix(prefix): each for each in members if each not in links},
            {each.removeprefix(prefix): target for each, target in links.items()},
        )
        if ".gitmodules" in self._members:
            listed = submodules_in(decoded(self.read([".gitmodules"])[".gitmodules"], "replace"))
            folders = {str(up) for path in self._members for up in PurePosixPath(path).parents}
            held = folders | self._members.keys()
            self.elsewhere += [each for each in listed if each not in held]
        self.metadata, self.layout = read_checkout(
            archive.name, prefix.rstrip("/"), self, project, self.elsewhere
        )

    @property
    def paths(self) -> Collection[str]:
        return self._members.keys()

    def content_id(self, path: str) -> None:
        return None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        data = self._archive.read({self._members[path] for path in paths})
        return {path: data[self._members[path]] for path in paths}


def _links_in(archive: Zip) -> dict[str, str]:
    links = [
        path for path, info in archive.members.items() if stat.S_ISLNK(info.external_attr >> 16)
    ]
    return {path: decoded(target, "replace") for path, target in archive.read(links).items()}
