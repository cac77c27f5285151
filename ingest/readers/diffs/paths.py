"""From the paths in a diff's headers to the paths of the same files in a wheel."""

import re
from collections.abc import Collection, Sequence

from ingest.readers.diffs.parsing import NEW, OLD, SIDES, FileDiff

# The others are those of diff.mnemonicPrefix.
_GIT_PREFIXES = ("a/", "b/", "c/", "i/", "w/", "o/", "1/", "2/")
_SOURCE_ROOTS = ("src", "python", "lib")
_NOT_SHIPPED = re.compile(
    r"(tests?|docs?|examples?|benchmarks?|scripts|tools)/|(setup|conftest|noxfile)\.py$"
)


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def module_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def in_repository(diffs: Sequence[FileDiff]) -> list[dict[str, str]]:
    """Each file's paths, without git's prefixes or the two folders that `diff -r` compared.

    A file that both sides have shows what those are, for the files that only one side has.
    """
    shared = [_shared_path(diff) for diff in diffs]
    roots = {
        path.removesuffix(name)
        for diff, name in zip(diffs, shared, strict=True)
        for path in diff.paths.values()
        if name
    }
    longest_first = sorted(roots or _GIT_PREFIXES, key=len, reverse=True)

    def below_root(path: str) -> str:
        return path.removeprefix(next(filter(path.startswith, longest_first), ""))

    def paths_of(diff: FileDiff, name: str) -> dict[str, str]:
        if diff.renamed or len(diff.paths) < len(SIDES):
            return {side: below_root(path) for side, path in diff.paths.items()}
        # With nothing shared, one is a copy under another name: `ops.py.orig` and `ops.py`.
        copy = diff.paths[NEW if is_python(diff.paths[NEW]) else OLD]
        return dict.fromkeys(SIDES, name or copy)

    return list(map(paths_of, diffs, shared))


def _shared_path(diff: FileDiff) -> str:
    if diff.renamed or len(diff.paths) < len(SIDES):
        return ""
    old, new = (diff.paths[side].split("/") for side in SIDES)
    shared: list[str] = []
    while old and new and old[-1] == new[-1]:
        shared.insert(0, old.pop())
        new.pop()
    return "/".join(shared)


def in_wheel(path: str, project: str, packages: Collection[str]) -> str | None:
    """None for what a wheel would not hold. `packages` are a build's top-level names, if known."""
    parts = [part for part in path.split("/") if part not in ("", ".", "..")]
    if _NOT_SHIPPED.match("/".join(parts)):
        return None
    names = packages or {project.replace("-", "_")}
    starts = [index for index, part in enumerate(parts) if part.partition(".")[0] in names]
    # MindSpore's package is mindspore/python/mindspore.
    below_root = [index for index in starts if index and parts[index - 1] in _SOURCE_ROOTS]
    if starts:
        return "/".join(parts[(below_root or starts)[0] :])
    if packages or not parts:
        return None
    return "/".join(parts[1:] if parts[0] in _SOURCE_ROOTS else parts)
