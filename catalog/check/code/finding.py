"""Which files to check, and the name under which each is imported."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath, PurePosixPath

from catalog.check.code.files import SourceFile
from catalog.model.errors import BadInput

_SUFFIXES = (".py", ".ipynb")
_NOT_OWN_CODE = frozenset({"__pycache__", "node_modules", "site-packages"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def find_files(paths: Iterable[Path], excluded: Sequence[str] = ()) -> list[SourceFile]:
    """Return each file once. One that is named is checked whatever it is called."""
    found: dict[str, SourceFile] = {}
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        if not _is_excluded(_relative(path), excluded):
            for file in _files_below(path, excluded) if path.is_dir() else [path]:
                found.setdefault(os.path.realpath(file), _on_disk(file, path))
    if not found:
        raise BadInput("there are no .py or .ipynb files to check in these folders")
    return list(found.values())


def packaged_files(
    package: str, files: Mapping[str, bytes], excluded: Sequence[str] = ()
) -> list[SourceFile]:
    """Return the files of a wheel, by their paths in it."""
    return [
        SourceFile(path, package, PurePosixPath(path).with_suffix("").parts, files[path])
        for path in sorted(files)
        if not _is_excluded(PurePosixPath(path), excluded)
    ]


def _is_excluded(path: PurePath, patterns: Sequence[str]) -> bool:
    """Return whether a pattern fits a relative path, or a folder on the way down to it."""
    folders = () if path.parts[:1] == ("..",) else path.parents[:-1]
    return any(_matches(each, patterns) for each in (path, *folders) if each.name)


def _matches(path: PurePath, patterns: Sequence[str]) -> bool:
    """Return whether a pattern fits the last parts of a relative path."""
    return any(
        fnmatchcase(f"/{path.as_posix()}", f"*/{_relative(each).as_posix().removeprefix('**/')}")
        for each in filter(None, patterns)
    )


def _relative(path: Path | str) -> Path:
    return Path(os.path.relpath(path))


def _files_below(top: Path, excluded: Sequence[str]) -> Iterator[Path]:
    def is_wanted(path: Path) -> bool:
        is_hidden = path.name.startswith(".")
        return not (is_hidden or (excluded and _matches(_relative(path), excluded)))

    # Links wait until last, so that a file keeps its own name where it has one.
    pending, seen, real_top = deque([top]), set[str](), top.resolve()
    while pending:
        folder = pending.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        subfolders = []
        for path in filter(is_wanted, sorted(folder.iterdir())):
            if not path.is_dir():
                if path.suffix.lower() in _SUFFIXES and (path.is_file() or not path.exists()):
                    yield path
            elif _is_own_code(path) and not path.is_symlink():
                subfolders.append(path)
            elif _is_own_code(path) and not real_top.is_relative_to(path.resolve()):
                pending.append(path)
        pending.extendleft(reversed(subfolders))


def _is_own_code(folder: Path) -> bool:
    if folder.name in _NOT_OWN_CODE:
        return False
    return not any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _on_disk(file: Path, top: Path) -> SourceFile:
    absolute, above = Path(os.path.abspath(file)), Path(os.path.abspath(top)).parent
    root = absolute.parent
    for folder in absolute.parents:
        if os.path.exists(folder / "__init__.py"):
            root = folder.parent
        elif above not in folder.parents:  # Inside a package, a folder needs no `__init__.py`.
            break
    parts = (*absolute.parent.relative_to(root).parts, absolute.stem)
    return SourceFile(str(file), str(root), parts, file)
