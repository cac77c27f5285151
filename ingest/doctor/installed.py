"""An environment's files, each read when it is first needed unless the cache has the result."""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from catalog.compat.compatibility import Compatibility
from catalog.frameworks import framework_of
from catalog.model.releases.versions import pep440
from ingest.doctor.cache import Cache, digest
from ingest.doctor.packages import InstalledView, PackageContents, StoredPackage, read_package
from ingest.doctor.pool import Pool
from ingest.doctor.scanning import Scan, Source, scan_all
from ingest.progress import Display
from ingest.readers.python.layout import ModuleFiles, find_modules
from ingest.sources.environment import Distribution, Environment, module_name

_TESTS = re.compile(r"(.*/)?(tests/.*|test_\w*\.py|conftest\.py)")
_IMPORT = re.compile(
    rb"\b(?:from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(?:\([^)]*\)|(?:.*\\\r?\n)*.*)"
    rb"|import(?:[ \t]+|_module\(\s*)(.*))"
)
_WORD = re.compile(rb"\w+")
_BATCH_BYTES = 300_000
_FEWEST_BATCHES = 8


class Words(NamedTuple):
    """What a file's imports may name, going by its text alone."""

    packages: frozenset[str]
    names: frozenset[str]


class _Fingerprint(NamedTuple):
    digest: str
    size: int


class Installed:
    def __init__(
        self, environment: Environment, results: Cache, pool: Pool, display: Display
    ) -> None:
        self._pool = pool
        self.environment, self.cache, self.display = environment, results, display
        self.unreadable: dict[str, str] = {}
        """The cause, by the path of a file or the name of a package."""
        self.packages: dict[str, list[str]] = defaultdict(list)
        """The paths in each top-level package. One that the standard library hides is left out."""
        for path in environment.files:
            if (package := top_level(path)) not in sys.stdlib_module_names:
                self.packages[package].append(path)
        self._scans: dict[str, Scan] = {}
        self._contents: dict[str, PackageContents] = {}
        self._prints = {
            path: self._fingerprint(path)
            for paths in self.packages.values()
            for path in paths
            if not is_test(path)
        }
        self.words = cache(self._words)
        self.compatibility = cache(self._compatibility)

    def changed(self, environment: Environment) -> "Installed":
        return Installed(environment, self.cache, self._pool, self.display)

    @cached_property
    def digest(self) -> str:
        """Of all that the findings depend on."""
        folders, files = self.environment.folders, self.environment.files
        owned = ((path, files[path].distribution, self._prints.get(path)) for path in sorted(files))
        return digest([folders.python, folders.complete, self.environment.distributions, *owned])

    @cached_property
    def modules(self) -> dict[str, str | None]:
        """The source file of each module, if it has one that is run and can be read."""
        return {
            name: each.source if self._prints.get(each.source or "") and not each.compiled else None
            for name, each in self._layout.items()
        }

    @cached_property
    def _layout(self) -> dict[str, ModuleFiles]:
        return find_modules(path for paths in self.packages.values() for path in paths)

    @cached_property
    def view(self) -> InstalledView:
        owners = {each: self.environment.distribution_of(each) for each in self.packages}
        versions = {package: owner.version if owner else "" for package, owner in owners.items()}
        return InstalledView(versions, self._contents_of)

    def owner(self, path: str) -> Distribution | None:
        return self.environment.distributions.get(self.environment.files[path].distribution or "")

    def is_namespace(self, module: str) -> bool:
        """Return whether it is a folder with no `__init__`, which any distribution may add to."""
        return self._layout.get(module) == ModuleFiles(is_package=True)

    def size(self, paths: Iterable[str]) -> int:
        return sum(each.size for path in paths if (each := self._prints.get(path)))

    def text(self, path: str) -> bytes:
        return Path(self.environment.files[path].place).read_bytes()

    def source(self, path: str) -> Source:
        python = pep440(self.environment.folders.python or "")
        lazy = bool(python and python.release >= (3, 14))
        return Source(
            path, self.environment.files[path].place, top_level(path) in self.shared, lazy
        )

    @cached_property
    def shared(self) -> set[str]:
        """The top-level packages that several distributions install into."""
        files = self.environment.files
        return {
            package
            for package, paths in self.packages.items()
            if len({files[each].distribution for each in paths}) > 1
        }

    def scan(self, path: str) -> Scan:
        return self._scans.get(path) or self.scans([path])[path]

    def scan_ahead(self, modules: Iterable[str]) -> None:
        """Scan together, on every core, what would otherwise be asked for one by one."""
        self.scans(sorted(set(filter(None, map(self.modules.get, modules)))))

    def scans(self, paths: Collection[str]) -> dict[str, Scan]:
        keys = self._scan_keys(paths)
        stored = {path: self.cache.get(key) for path, key in keys.items()}
        fresh = [path for path, data in stored.items() if data is None]
        size = self.size(fresh)
        batches = list(self.batches(fresh, min(_BATCH_BYTES, size // _FEWEST_BATCHES)))
        jobs = [list(map(self.source, each)) for each in batches]
        try:
            with self.display.bar("Reading imports") as progress:
                results = zip(batches, self._pool.mapped(scan_all, jobs, size), strict=True)
                for done, (batch, scans) in enumerate(results, start=1):
                    stored.update(zip(batch, scans, strict=True))
                    progress(done, len(batches))
        finally:
            self.cache.put({keys[path]: data for path in fresh if (data := stored[path])})
        for path, data in stored.items():
            scan = self._scans[path] = msgspec.msgpack.decode(data or b"", type=Scan)
            if scan.unreadable:
                self.unreadable[path] = scan.unreadable
        return {path: self._scans[path] for path in paths}

    @contextmanager
    def scanning_meanwhile(self, paths: Iterable[str]) -> Iterator[None]:
        """Fill the cache on the spare cores, for as long as the block lasts."""
        keys = self._scan_keys(paths)
        fresh = [path for path, key in keys.items() if self.cache.get(key) is None]
        with Pool(spare=True) as pool:
            batches = self.batches(fresh, _BATCH_BYTES) if pool.is_worth(self.size(fresh)) else ()
            calls = [
                (each, pool.submit(scan_all, list(map(self.source, each)))) for each in batches
            ]
            yield
            done = [(e, call.result()) for e, call in calls if call.done() and not call.exception()]
        self.cache.put({keys[e]: data for each in done for e, data in zip(*each, strict=True)})

    def _scan_keys(self, paths: Iterable[str]) -> dict[str, str]:
        return {
            path: digest(["scan", self._prints[path], self.source(path)._replace(place="")])
            for path in paths
            if path not in self._scans
        }

    def batches(self, paths: Iterable[str], limit: int) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for path in paths:
            batch.append(path)
            if (size := size + self.size([path])) >= limit:
                yield batch
                batch, size = [], 0
        yield from filter(None, [batch])

    def read_packages(self, packages: Iterable[str]) -> None:
        keys = {
            package: digest((each, self._prints.get(each)) for each in self.packages[package])
            for package in packages
            if package in self.packages and package not in self._contents
        }
        stored = {package: self.cache.get(key) for package, key in keys.items()}
        sizes = {each: self.size(self.packages[each]) for each in keys if stored[each] is None}
        fresh = sorted(sizes, key=sizes.__getitem__, reverse=True)
        jobs = [(each, self._places(each)) for each in fresh]
        # These workers grow large, so they end with this step.
        with Pool() as pool, self.display.bar("Reading packages") as progress:
            results = zip(fresh, pool.mapped(read_package, jobs, sum(sizes.values())), strict=True)
            for done, (package, result) in enumerate(results, start=1):
                stored[package] = result
                self.cache.put({keys[package]: result})
                progress(done, len(fresh))
        for package, data in stored.items():
            read = msgspec.msgpack.decode(data or b"", type=StoredPackage)
            self._contents[package] = PackageContents(read)
            if read.fault:
                self.unreadable[package] = read.fault

    def _contents_of(self, package: str) -> PackageContents:
        if package not in self._contents:
            self.read_packages([package])
        return self._contents[package]

    def _compatibility(self, package: str) -> Compatibility:
        plugins = [each for each in framework_of(package).plugins if each in self.packages]
        return self.view.compatibility(package, plugins)

    def _places(self, package: str) -> dict[str, str | None]:
        places: dict[str, str | None] = {}
        for path in self.packages[package]:
            if path.endswith(".pyc"):
                places.setdefault(path.removesuffix("c"), None)
            else:
                places[path] = (
                    self.environment.files[path].place if self._prints.get(path) else None
                )
        return places

    def _fingerprint(self, path: str) -> _Fingerprint | None:
        file = Path(self.environment.files[path].place)
        try:
            if not path.endswith((".py", ".pyi")):
                # Binaries are large and seldom read.
                status = file.stat()
                return _Fingerprint(f"{status.st_size} {status.st_size and status.st_mtime_ns}", 0)
            data = file.read_bytes()
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)
            return None
        return _Fingerprint(hashlib.sha256(data).hexdigest(), len(data))

    def _words(self, path: str) -> Words:
        packages: set[bytes] = set()
        names: set[bytes] = set()
        for found in _IMPORT.finditer(self.text(path)):
            names.update(_WORD.findall(found[0]))
            packages.update([found[1].split(b".")[0]] if found[1] else _WORD.findall(found[2]))
        return Words(
            *(frozenset(sys.intern(e.decode()) for e in each) for each in (packages, names))
        )


def top_level(path: str) -> str:
    return module_name(path).partition(".")[0]


def is_test(path: str) -> bool:
    return _TESTS.fullmatch(path) is not None
