"""What a check leaves out: files that could not be read, and packages that the catalog lacks."""

import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from catalog.check.code.codebase import Codebase
from catalog.check.code.files import SourceFile, names_in
from catalog.model.log.inventory import Inventory
from catalog.model.releases.distributions import distribution_of


def packages_in_unreadable(
    codebase: Codebase, files: Sequence[SourceFile], inventory: Inventory
) -> dict[str, set[str] | None]:
    """Return what may be a package in each unreadable file, or None if it cannot be opened."""
    unreadable, imported = {each.location.file for each in codebase.unreadable}, codebase.packages
    found: dict[str, set[str] | None] = {}
    for file in (each for each in files if each.name in unreadable):
        try:
            found[file.name] = {
                name
                for name, follows_import in names_in(file)
                if follows_import or name in imported or distribution_of(name) in inventory.projects
            }
        except OSError:
            found[file.name] = None
    return found


def third_party_imports(codebase: Codebase, files: Sequence[SourceFile]) -> set[str]:
    """Return the packages that the code imports, other than Python's and its own."""
    own = {part for each in files for part in (each.parts[0], Path(each.name).stem)}
    names = {each for each in codebase.packages if not each.startswith("_")}
    names -= own | sys.stdlib_module_names
    folders = set(_import_folders(files))
    return {name for name in names if not _is_local(name, folders)}


def _import_folders(files: Sequence[SourceFile]) -> Iterator[Path]:
    """Yield where a script would find the modules beside it, checked or not."""
    for file in files:
        if isinstance(file.content, Path):
            yield from (Path(file.root), file.content.parent, Path(), Path("src"))


def _is_local(name: str, folders: Collection[Path]) -> bool:
    return any(
        (folder / f"{name}.py").is_file() or any((folder / name).glob("*.py")) for folder in folders
    )
