"""From the paths in a diff's headers to the paths of the same files in a wheel."""

import re
from collections.abc import Collection

from ingest.readers.diffs.parsing import NEW, OLD, FileDiff

_SOURCE_ROOTS = ("src", "python", "lib")
_NOT_SHIPPED = re.compile(
    r"(tests?|docs?|examples?|benchmarks?|scripts|tools)/|(setup|conftest|noxfile)\.py$"
)


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def module_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def in_repository(diff: FileDiff) -> dict[str, str]:
    """Without git's `a/` and `b/`, or the two folders that `diff -ru` compared."""
    paths = {side: path.split("/") for side, path in diff.paths.items()}
    if diff.renamed or len(paths) < 2:
        return {
            side: "/".join(parts[1:] if parts[0] in ("a", "b") else parts)
            for side, parts in paths.items()
        }
    old, new = paths[OLD], paths[NEW]
    shared: list[str] = []
    while old and new and old[-1] == new[-1]:
        shared.insert(0, old.pop())
        new.pop()
    # With nothing shared, one is a copy under another name: `ops.py.orig` and `ops.py`.
    copy = diff.paths[NEW if is_python(diff.paths[NEW]) else OLD]
    return dict.fromkeys(paths, "/".join(shared) or copy)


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
