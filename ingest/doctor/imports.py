"""Which modules importing a package is sure to run, and which are only ever tried."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property

from catalog.frameworks import Names
from catalog.model.ops.definition import OpKind
from ingest.doctor.guards import Timing, scenarios
from ingest.doctor.installed import Installed
from ingest.doctor.scanning import Link, written_path
from ingest.sources.environment import module_name

Graph = Mapping[str, Collection[str]]


class Imports:
    def __init__(self, installed: Installed) -> None:
        self._installed = installed
        self._timings: dict[str, dict[tuple[Names, int], Timing | None]] = {}
        self._in_use: dict[str, bool] = {}
        self._users = cache(self._files_by_word)

    def roots_reaching(self, roots: Iterable[str], goals: Collection[str]) -> dict[str, set[str]]:
        """Return, for each goal, the roots that cannot be imported without running that module."""
        roots = set(roots)
        links = self._links_from(roots, self._packages_leading_to(goals))
        useful = _reached(goals, _reversed({m: [t for _, t in links[m]] for m in links}))
        # Guards are costly to evaluate, so only those on the way from a root to a goal are.
        sure: dict[str, set[str]] = {}
        wave = roots & useful
        while wave:
            ways = {each: [e for e in links.get(each, ()) if e[1] in useful] for each in wave}
            self._evaluate(m for m in ways if any(link and not link.plain for link, _ in ways[m]))
            for module, onward in ways.items():
                sure[module] = {t for link, t in onward if not link or self._runs(module, link)}
            wave = set().union(*map(sure.__getitem__, wave)) - sure.keys()
        importers = _reversed(sure)
        return {each: _reached([each], importers).intersection(roots) for each in goals}

    def files_leading_to(self, goals: Iterable[str]) -> list[str]:
        """Return those of the packages that may import a goal, the least nested first."""
        files = (
            e for each in sorted(self._packages_leading_to(goals)) for e in self._sources(each)
        )
        return sorted(files, key=lambda each: each.count("/"))

    def in_use(self, module: str) -> bool:
        """Return False for one that its package only imports where that may fail or not run.

        So too for one that needs a package which is not installed: it is for optional use.
        """
        if module not in self._in_use:
            self._in_use[module] = True
            parent = module.rpartition(".")[0]
            self._in_use[module] = (
                not any(self.absent(module))
                and (not parent or self.in_use(parent))
                and (not parent or self._is_wanted(module))
            )
        return self._in_use[module]

    def absent(self, module: str) -> Iterator[Link]:
        """Yield the module's unconditional imports of packages that are not installed."""
        for link in self._links(module):
            is_sure = link.modules and link.at_top and link.plain
            if is_sure and link.names[0] and link.names[0] not in self._installed.packages:
                yield link

    def _is_wanted(self, module: str) -> bool:
        package, name = module.partition(".")[0], module.rpartition(".")[2]
        others = [e for e in self._users(package).get(name, ()) if not _is_within(e, module)]
        found = [
            (module_name(path), link)
            for path, scan in self._installed.scans(others).items()
            for link in scan.links
            if link.modules and f"{'.'.join(link.names)}.".startswith(f"{module}.")
            if link.modules > module.count(".") or module in self._targets(module_name(path), link)
        ]
        found.sort(key=lambda each: not each[1].plain)
        return not found or any(self._runs(*each) and self.in_use(each[0]) for each in found)

    def _files_by_word(self, package: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._sources(package):
            for word in self._installed.words(path).names:
                found[word].append(path)
        return found

    def _sources(self, package: str) -> list[str]:
        installed = self._installed
        return [
            e for e in installed.packages[package] if installed.modules.get(module_name(e)) == e
        ]

    def _packages_leading_to(self, goals: Iterable[str]) -> set[str]:
        return _reached((each.partition(".")[0] for each in goals), self._importers)

    @cached_property
    def _importers(self) -> Graph:
        words = self._installed.words
        imported = {
            package: set().union(*(words(each).packages for each in self._sources(package)))
            for package in self._installed.packages
        }
        return _reversed(imported)

    def _links_from(
        self, roots: Iterable[str], packages: Collection[str]
    ) -> dict[str, list[tuple[Link | None, str]]]:
        """Return each module that the roots may import, with what it imports and by which line."""
        found: dict[str, list[tuple[Link | None, str]]] = {}
        wave = {each for each in roots if each.partition(".")[0] in packages}
        while wave:
            self._installed.scan_ahead(wave)
            self._installed.scan_ahead(
                ".".join(link.names[:end])
                for module in wave
                for link in self._links(module)
                if link.at_top and link.names[0] in packages
                for end in range(1, link.modules + 1)
            )
            for module in wave:
                parent = module.rpartition(".")[0]
                found[module] = [(None, parent)] if parent else []
                for link in self._links(module):
                    if link.at_top and link.names[0] in packages:
                        found[module] += ((link, each) for each in self._targets(module, link))
            wave = {target for each in wave for _, target in found[each]} - found.keys()
        return found

    def _links(self, module: str) -> tuple[Link, ...]:
        path = self._installed.modules.get(module)
        return self._installed.scan(path).links if path else ()

    def _targets(self, importer: str, link: Link) -> Iterator[str]:
        installed, module = self._installed, link.names[0]
        for length, name in enumerate(link.names[1:], start=2):
            child, path = f"{module}.{name}", installed.modules.get(module)
            scan = installed.scan(path) if path and length > link.modules else None
            is_bound = scan is not None and name in scan.bound and importer != module
            is_lazy = scan is not None and scan.is_lazy and not is_bound
            if child not in installed.modules or is_bound:
                if is_lazy and link.modules:
                    yield from self._supplier(module, name)
                break
            if not (link.modules or is_lazy):
                break
            module = child
        yield module

    def _supplier(self, package: str, name: str) -> Iterator[str]:
        """Yield the module that a lazy package imports to supply a name."""
        view = self._installed.view
        release = view.releases[package.partition(".")[0]]
        found = view.state(release, f"{package}.{name}").definition
        if found and found.file and found.kind is not OpKind.NAME:
            # `import *` may have bound the name, from a module that has a fallback.
            stars = (e for e in self._links(package) if e.modules == len(e.names) and e.at_top)
            if not any(each.names[0] == package.partition(".")[0] for each in stars):
                yield module_name(found.file)

    def _runs(self, module: str, link: Link) -> bool:
        if link.plain:
            return True
        self._evaluate([module])
        timing = self._timings[module].get((link.names, link.line))
        return timing is Timing.IMPORT if link.at_top else timing is not None

    def _evaluate(self, modules: Iterable[str]) -> None:
        paths = [
            self._installed.modules[each] or "" for each in modules if each not in self._timings
        ]
        for scenario in scenarios(self._installed, paths):
            found = {
                path: self._timings.setdefault(module_name(path), {}) for path in scenario.paths
            }
            for mention in scenario.analysis.codebase.mentions:
                if mention.location.file in found and (names := written_path(mention.term)):
                    is_link = mention.modules or scenario.is_sure(mention.place)
                    timing = scenario.timing(mention.place) if is_link else None
                    found[mention.location.file][names, mention.location.line] = timing


def _is_within(path: str, module: str) -> bool:
    return f"{module_name(path)}.".startswith(f"{module}.")


def _reversed(graph: Graph) -> dict[str, list[str]]:
    found = defaultdict(list)
    for source, targets in graph.items():
        for target in targets:
            found[target].append(source)
    return found


def _reached(starts: Iterable[str], graph: Graph) -> set[str]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        fresh = set(graph.get(pending.pop(), ())) - seen
        seen |= fresh
        pending += fresh
    return seen
