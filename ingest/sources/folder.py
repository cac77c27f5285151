"""A folder: a checkout, an unpacked wheel, or a project that is installed there."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name
from catalog.model.text import printable
from ingest.readers.tree import Progress
from ingest.sources import limits, metadata
from ingest.sources.git.worktree import WorkTree
from ingest.sources.layout import PACKAGE_MARKS, Checkout, is_hidden, read_checkout
from ingest.sources.links import submodules_in
from ingest.sources.metadata import Metadata
from ingest.sources.package import Layout, OpenPackage, Package, Wanted, is_compiled
from ingest.sources.packaging.files import PACKAGING_FILES, Packaging, malformed_in

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class FolderFiles:
    """The files at and below `roots`, less those that git ignores.

    Links are followed as an import would follow them, but only to such files within `folder`.
    """

    def __init__(
        self, name: str, folder: Path, roots: Collection[Path], *, is_checkout: bool = True
    ) -> None:
        self._name = name
        self._budget = limits.UnpackBudget(name)
        self._folder = Path(os.path.realpath(folder))
        self._work_tree = WorkTree(name, self._folder) if is_checkout else None
        self._places: dict[str, str] = {}
        self.elsewhere: list[str] = []
        """Links that are not followed, and submodules that are not checked out."""
        for root in roots:
            parent = Path(os.path.realpath(root.parent))
            entry = self._folder if root == folder else parent / root.name
            self._walk(str(root), entry, root.name, (parent,))
        if gitmodules := "".join(_text_of(each) for each in roots if each.name == ".gitmodules"):
            empty = [each for each in submodules_in(gitmodules) if _is_empty(folder / each)]
            self.elsewhere = sorted({*self.elsewhere, *empty})

    @property
    def paths(self) -> Collection[str]:
        return self._places.keys()

    def content_id(self, path: str) -> None:
        return None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        places = {path: Path(self._places[path]) for path in paths if not is_compiled(path)}
        for path, place in places.items():
            if not place.is_file():
                raise BadInput(f"{self._name}: {path} is a broken link, or not a regular file")
        self._budget.spend({path: place.stat().st_size for path, place in places.items()})
        return {path: places[path].read_bytes() if path in places else b"" for path in paths}

    def in_repository(self, path: str) -> str:
        place = Path(self._places[path])
        root = next((folder for folder in place.parents if (folder / ".git").exists()), None)
        return place.relative_to(root).as_posix() if root else path

    def _walk(self, place: str, entry: Path, path: str, above: tuple[Path, ...]) -> None:
        """`entry` is `place` by its real folder, and `above` the real folders that led to it."""
        if is_hidden(path.rpartition("/")[2]) or self._is_ignored(entry):
            return
        limits.check_nesting(self._name, path)
        limits.check_member_count(self._name, len(self._places) + len(self.elsewhere) + 1)
        real = entry
        if os.path.islink(entry):
            real = Path(os.path.realpath(entry))
            if any(each.is_relative_to(real) for each in above):
                return
            is_inside = real.is_relative_to(self._folder) and os.path.exists(real)
            if not is_inside or self._is_ignored(real):
                self.elsewhere.append(path)
                return
        if not os.path.isdir(real):
            self._places[path] = place
        elif not (children := os.listdir(real)):
            if self._work_tree and self._work_tree.is_submodule(real):
                self.elsewhere.append(path)
        elif not any(mark in children for mark in _ENVIRONMENT_MARKS):
            for child in children:
                below = os.path.join(place, child)
                self._walk(below, real / child, f"{path}/{child}", (*above, real))

    def _is_ignored(self, entry: Path) -> bool:
        # What a build left in *.egg-info is often all that gives the version.
        is_metadata = ".egg-info" in (entry.suffix, entry.parent.suffix) and entry.suffix != ".py"
        return bool(self._work_tree and not is_metadata and self._work_tree.ignores(entry))


def _is_empty(folder: Path) -> bool:
    return os.path.isdir(folder) and not os.listdir(folder)


def _text_of(file: Path) -> str:
    return decoded(_read_limited(file), "replace") if file.is_file() else ""


def local_folder(path: Path, wanted: Wanted, fallback: Metadata) -> Package:
    """The digest covers the files that are read. `fallback` says what the folder does not."""
    folder = Path(os.path.abspath(path))
    name = f"{printable(folder.name)}/"
    files, (stated, layout) = _survey(name, folder, fallback.project)
    project, release = stated.or_else(fallback).names(str(path))
    covered = wanted(project, files, layout)
    sha256 = _digest(files.read(covered), layout)

    @contextmanager
    def opened(progress: Progress) -> Iterator[OpenPackage]:
        # Read afresh rather than kept, so that many folders need no more memory than one.
        files, (_, layout) = _survey(name, folder, fallback.project)

        def verified_sha256(fetched: Mapping[str, bytes]) -> str:
            again = wanted(project, files, layout)
            seen = {**files.read([each for each in again if each not in fetched]), **fetched}
            if _digest({each: seen[each] for each in again}, layout) != sha256:
                raise BadInput(f"{name} changed while it was being read; run again")
            return _digest(seen, layout)

        yield OpenPackage(
            files, layout, verified_sha256, tuple, files.elsewhere, files.in_repository
        )

    return Package(project, release, name, lambda: sha256, opened)


def _digest(files: Mapping[str, bytes], layout: Layout) -> str:
    """Of the listing that `sha256sum` prints for the files, in order of their paths in a wheel."""
    in_wheel = {place: path for path, place in layout.installed.items()}
    digests = {in_wheel.get(at, at): hashlib.sha256(data).hexdigest() for at, data in files.items()}
    listing = "".join(f"{digests[at]}  {at}\n" for at in sorted(digests))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def _survey(name: str, folder: Path, project: str | None) -> tuple[FolderFiles, Checkout]:
    """`project` is the user's word, which picks among several installed in one folder."""
    described = any((folder / each).is_file() for each in ("pyproject.toml", "PKG-INFO"))
    if _is_package(folder) and not described:
        return _single_package(name, folder, project)
    if installed := sorted(folder.glob("*.dist-info/METADATA")):
        return _installed(name, folder, [path.parent for path in installed], project)
    files = FolderFiles(name, folder, list(folder.iterdir()))
    return files, read_checkout(name, folder.name, files, project, files.elsewhere)


def _is_package(folder: Path) -> bool:
    return any((folder / mark).is_file() for mark in PACKAGE_MARKS)


def _single_package(name: str, package: Path, project: str | None) -> tuple[FolderFiles, Checkout]:
    parent = package.parent
    if _is_package(parent) and not (parent / "pyproject.toml").is_file():
        raise BadInput(
            f"{package.name} is only a part of the package {parent.name}, whose other parts "
            "would look removed; give the top-level package's folder"
        )
    owners = [info for info in parent.glob("*.dist-info") if package.name in _top_level(info)]
    if len(owners) == 1:
        return _installed(name, parent, owners, None)
    checkout = parent.parent if parent.name == "src" else parent
    packaging = [checkout / each for each in PACKAGING_FILES if (checkout / each).is_file()]
    around = FolderFiles(name, checkout, [*packaging, *parent.glob("*.egg-info")])
    with malformed_in(name):
        stated = metadata.of_checkout(Packaging.of(around))
    stated = stated.or_else(Metadata(project or package.name))
    return _as_they_lie(FolderFiles(name, package, [package]), stated)


def _installed(
    name: str, folder: Path, infos: list[Path], project: str | None
) -> tuple[FolderFiles, Checkout]:
    """An unpacked wheel, or site-packages."""
    if len(infos) > 1:
        wanted = project and project_name(project)
        infos = [info for info in infos if project_name(info.name.partition("-")[0]) == wanted]
        if len(infos) != 1:
            raise BadInput(f"{folder} holds several installed projects; pick one with --project")
    libraries = [folder, *folder.glob("*.data/purelib"), *folder.glob("*.data/platlib")]
    children = (child for library in libraries for child in library.iterdir())
    roots = [each for each in children if each.name.isidentifier() or each.is_file()]
    if len(list(folder.glob("*.dist-info"))) > 1:
        names = _top_level(infos[0])
        roots = [root for root in roots if root.name in names]
    stated = metadata.of_wheel(_read_limited(infos[0] / "METADATA"))
    is_checkout = any((folder / each).is_file() for each in PACKAGING_FILES)
    return _as_they_lie(FolderFiles(name, folder, roots, is_checkout=is_checkout), stated)


def _as_they_lie(files: FolderFiles, stated: Metadata) -> tuple[FolderFiles, Checkout]:
    layout = Layout(
        {path: path for path in (*files.paths, *files.elsewhere)},
        requires=stated.requires,
        requires_python=stated.requires_python,
    )
    return files, Checkout(stated, layout)


def _top_level(info: Path) -> set[str]:
    lines = _text_of(info / "RECORD").splitlines()
    return {line.partition(",")[0].partition("/")[0] for line in lines}


def _read_limited(path: Path) -> bytes:
    limits.check_size(str(path), path.stat().st_size, limits.FILE_BYTES)
    return path.read_bytes()
