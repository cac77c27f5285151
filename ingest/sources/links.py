"""What leads to other files in a tree: symbolic links and submodules."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import TypeVar

from ingest.sources import limits

T = TypeVar("T")

_LINKS_IN_A_ROW = 8


def followed(
    name: str, files: Mapping[str, T], links: Mapping[str, str]
) -> tuple[dict[str, T], list[str]]:
    """The files, with those that links add; and the links that lead to none of them."""
    found = dict(files)
    targets = {
        path: posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        for path, target in links.items()
    }
    # A link back to a folder that it is in adds nothing.
    waiting = {path: to for path, to in targets.items() if to != "." and not _is_in(path, to)}
    for _ in range(_LINKS_IN_A_ROW):
        if not waiting:
            break
        paths = sorted(found)
        for path, target in list(waiting.items()):
            # "0" is the character after "/".
            inside = paths[bisect_left(paths, target + "/") : bisect_left(paths, target + "0")]
            for each in [target] if target in found else inside:
                found[path + each.removeprefix(target)] = found[each]
                waiting.pop(path, None)
            limits.check_member_count(name, len(found))
    for path in found:
        limits.check_nesting(name, path)
    return found, sorted(waiting)


def submodules_in(gitmodules: str) -> list[str]:
    """The paths that the text of a .gitmodules lists."""
    paths = re.findall(r"(?m)^[ \t]*path[ \t]*=(.*)", gitmodules)
    return [posixpath.normpath(each.strip().strip('"')) for each in paths]


def _is_in(path: str, folder: str) -> bool:
    return path.startswith(folder + "/")
