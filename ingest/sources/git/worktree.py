"""Which files in a folder on disk git does not ignore, and where its submodules are."""

import os
import sys
import unicodedata
from pathlib import Path

from catalog.model.errors import BadInput
from ingest.sources.git.command import Git, GitFailed


class WorkTree:
    """Paths are real ones, with no link among their folders."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        self._folder = folder
        self._listings: dict[Path, tuple[set[str], set[str]] | None] = {}
        self._in_repository = any(map(_is_repository, (folder, *folder.parents)))

    def ignores(self, place: Path) -> bool:
        root, listing = self._listing_for(place)
        if listing is None or place == root:
            return False
        return not any(_key(place.relative_to(root).as_posix()) in each for each in listing)

    def is_submodule(self, folder: Path) -> bool:
        """git lists no folder by itself but a submodule."""
        root, listing = self._listing_for(folder)
        return listing is not None and _key(folder.relative_to(root).as_posix()) in listing[0]

    def _listing_for(self, place: Path) -> tuple[Path, tuple[set[str], set[str]] | None]:
        """The root of the nearest repository above it, with its files and their folders."""
        inside = place.parents[: max(len(place.parts) - len(self._folder.parts) - 1, 0)]
        root = next(filter(_is_repository, inside), self._folder)
        if root not in self._listings:
            is_listed = self._in_repository or root != self._folder
            self._listings[root] = self._list(root) if is_listed else None
        return root, self._listings[root]

    def _list(self, root: Path) -> tuple[set[str], set[str]] | None:
        git = Git(str(root), self._name)
        try:
            listed = git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        except BadInput as error:
            raise BadInput(f"{error}\nOnly git can tell which of its files are ignored.") from None
        if not listed and _is_ignored(git):
            return None  # The user named it, so it is wanted.
        files = {_key(each.rstrip("/")) for each in listed.split("\0")}
        folders = set()
        for path in files:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return files, folders


def path_in_repository(file: str) -> str:
    """Return a file's path from the root of its repository, or as it is outside any."""
    path = Path(os.path.abspath(file))
    root = next(filter(_is_repository, path.parents), None) if path.exists() else None
    return path.relative_to(root).as_posix() if root else file


def _is_repository(folder: Path) -> bool:
    mark = os.path.join(folder, ".git")
    return os.path.isfile(mark) or os.path.isfile(os.path.join(mark, "HEAD"))


def _is_ignored(git: Git) -> bool:
    try:
        git.run("check-ignore", "--quiet", ".")
    except GitFailed:
        return False
    return True


def _key(path: str) -> str:
    """On macOS and Windows, git and the disk may spell one name differently."""
    return path if sys.platform == "linux" else unicodedata.normalize("NFC", path).casefold()
