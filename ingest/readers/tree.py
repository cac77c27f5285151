"""What every reader of a whole tree is given, and what it offers.

A tree is a wheel, a folder, an sdist or a commit. A reader cannot tell which.
"""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from catalog.runtime.workers import Workers
from ingest.readers.reader import PackageFiles, Reading

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Told how much is done, and of what total."""

_TREES_REMEMBERED = 3


def no_progress(done: int, total: int) -> None:
    pass


class Files(Protocol):
    """What a source offers."""

    @property
    def paths(self) -> Collection[str]:
        """Of every file, from the root, with `/` between folders."""

    def read(self, paths: Collection[str]) -> Mapping[str, bytes]: ...

    def content_id(self, path: str) -> str | None:
        """Equal only for equal bytes. None unless it is known without reading them."""


class FilesInMemory(NamedTuple):
    contents: Mapping[str, bytes]

    @property
    def paths(self) -> Collection[str]:
        return self.contents.keys()

    def read(self, paths: Collection[str]) -> Mapping[str, bytes]:
        return {path: self.contents[path] for path in paths}

    def content_id(self, path: str) -> None:
        return None


class Workspace(ExitStack):
    """What outlives one tree: parsed files, and the tools that readers share."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._tools: dict[object, Any] = {}
        self._parsed: list[dict[tuple[object, str], Any]] = [{}]

    def tool(self, make: Callable[[], AbstractContextManager[T]]) -> T:
        """Made at first use, and closed at the end of the command."""
        with self._lock:
            if make not in self._tools:
                self._tools[make] = self.enter_context(make())
            return cast(T, self._tools[make])

    def results(self, parse: object, content_ids: Iterable[str]) -> dict[str, Any]:
        with self._lock:
            return {
                each: held[parse, each]
                for each in content_ids
                for held in self._parsed
                if (parse, each) in held
            }

    def remember(self, parse: object, results: Mapping[str, Any]) -> None:
        with self._lock:
            self._parsed[-1].update({(parse, each): value for each, value in results.items()})

    def next_tree(self) -> None:
        """Forgets what the last few trees did not use, so that memory stays flat."""
        with self._lock:
            self._parsed = [*self._parsed[-_TREES_REMEMBERED:], {}]


@dataclass
class Tree:
    project: str
    """A normalised name."""
    files: Files
    installed: Mapping[str, str]
    """What a wheel would hold: from `demo/ops.py` to the tree's own `src/demo/ops.py`."""
    workspace: Workspace = field(default_factory=Workspace)
    progress: Progress = no_progress
    fetched: dict[str, bytes] = field(default_factory=dict)
    description: str = ""
    """The long one in its metadata."""
    linkers: Workers | None = None
    """Where a reader's `prepare` may do the whole of its work, while other trees are in use."""
    started: dict[str, Callable[[], Reading | None]] = field(default_factory=dict)
    """By a reader's name: what waits for that work, and is called in place of its `read`."""

    @classmethod
    def of(cls, project: str, contents: Mapping[str, bytes]) -> "Tree":
        """A tree in memory, laid out as a wheel."""
        return cls(project, FilesInMemory(contents), {path: path for path in contents})

    @property
    def paths(self) -> Collection[str]:
        return self.files.paths

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Ask for many at once: each call may cost requests, or a pass through an archive."""
        paths = list(paths)
        if missing := sorted(set(paths) - self.fetched.keys()):
            self.fetched.update(self.files.read(missing))
        return {path: self.fetched[path] for path in paths}

    def read_installed(self, wanted: Callable[[str], bool]) -> PackageFiles:
        """Under their paths in a wheel."""
        places = {path: place for path, place in self.installed.items() if wanted(path)}
        data = self.read(places.values())
        return {path: data[place] for path, place in places.items()}

    def parsed(self, paths: Iterable[str], parse: Callable[[bytes], T]) -> dict[str, T]:
        """`parse` of each file, called once for bytes that are the same in many trees.

        It must be the same function each time, and its results must never be changed.
        """
        known = {path: self.files.content_id(path) for path in paths}
        data = self.read(path for path, content_id in known.items() if content_id is None)
        ids = {path: each or hashlib.sha256(data[path]).hexdigest() for path, each in known.items()}
        results = self.workspace.results(parse, ids.values())
        new = {each: path for path, each in ids.items() if each not in results}
        data = self.read(new.values())
        for done, (content_id, path) in enumerate(new.items(), start=1):
            results[content_id] = parse(data[path])
            self.progress(done, len(new))
        self.workspace.remember(parse, results)
        return {path: results[each] for path, each in ids.items()}


class TreeReader(NamedTuple):
    name: str
    version: int
    """Raised whenever it would read the same files differently."""
    wants: Callable[[Tree], Iterable[str]]
    """The files to fetch ahead, chosen by path alone. `read` may ask for others."""
    read: Callable[[Tree, Reading], Reading | None]
    """Given what the readers before it found. Its own entries and rules replace theirs."""
    prepare: Callable[[Tree], object] | None = None
    """Work to start on another thread, while the tree before this one is still being read."""
