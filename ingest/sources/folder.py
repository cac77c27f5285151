"""A source folder, read as the wheel that would be built from it."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name, release_name
from catalog.model.text import printable
from ingest.readers.reader import PackageFiles
from ingest.sources import limits
from ingest.sources.layout import is_skipped, layout_of
from ingest.sources.package import Contents, Identity, Package, Progress, Wanted, is_compiled


def local_folder(path: Path, readable: Wanted, fallback: Identity) -> Package:
    """The digest covers the `readable` files. `fallback` says what the folder itself does not."""
    folder = Path(os.path.abspath(path))
    layout = layout_of(folder, fallback.project)
    project, release = layout.identity.or_else(fallback).or_else(Identity(layout.only_package))
    if not project or not release:
        lacking = [flag for flag, v in (("--project", project), ("--release", release)) if not v]
        raise BadInput(f"{path} has no metadata that says what it is; give {' and '.join(lacking)}")
    name = f"{printable(folder.name)}/"
    sha256 = _digest(_files(name, layout.roots, readable))

    def load(wanted: Wanted, progress: Progress) -> Contents:
        # Read afresh rather than kept, so that many folders need no more memory than one.
        files = _files(name, layout.roots, readable)
        if _digest(files) != sha256:
            raise BadInput(f"{name} changed while it was being read; run again")
        return Contents({at: data for at, data in files.items() if wanted(at)}, (), sha256)

    return Package(project_name(project), release_name(release), name, lambda: sha256, load)


def _digest(files: PackageFiles) -> str:
    """Of the listing that `sha256sum` prints for the files, in order of their paths."""
    listing = "".join(f"{hashlib.sha256(files[at]).hexdigest()}  {at}\n" for at in sorted(files))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def _files(name: str, roots: list[Path], readable: Wanted) -> PackageFiles:
    found: dict[str, Path] = {}
    everything = (each for root in roots for each in _walk(name, root, root.name, frozenset()))
    for count, (at, path) in enumerate(everything, start=1):
        limits.check_member_count(name, count)
        if readable(at) and not path.is_dir():
            found[at] = path
    sources = {at: path for at, path in found.items() if not is_compiled(at)}
    for at, path in sources.items():
        if not path.is_file():
            raise BadInput(f"{name}: {at} is a broken link, or not a regular file")
    limits.check_unpacked(name, {at: path.stat().st_size for at, path in sources.items()})
    return {at: path.read_bytes() if at in sources else b"" for at, path in found.items()}


def _walk(name: str, path: Path, at: str, above: frozenset[Path]) -> Iterator[tuple[str, Path]]:
    """Follows links, as an import would, but not back into a folder that it is already in."""
    limits.check_nesting(name, at)
    yield at, path
    if not path.is_dir() or is_skipped(path):
        return
    real = path.resolve()
    if any(folder.is_relative_to(real) for folder in above):
        return
    for child in path.iterdir():
        if not child.name.startswith(".") and child.name.isprintable():
            yield from _walk(name, child, f"{at}/{child.name}", above | {real})
