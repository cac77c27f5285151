"""From an environment to its findings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from catalog.check.environments import Examination, Fails, Finding, Lack, Spot
from catalog.check.findings.scenario import UseResult
from catalog.compat.outcome import Broken, Missing
from catalog.compat.reference import Reference
from catalog.frameworks import Names
from catalog.model.ops.paths import parent
from catalog.model.releases.distributions import distribution_of
from catalog.model.releases.versions import project_name
from catalog.reports.wording.checks import fault
from catalog.runtime.collector import collector_paused
from ingest.doctor.cache import digest
from ingest.doctor.guards import Timing, scenarios
from ingest.doctor.imports import Imports
from ingest.doctor.installed import Installed, top_level
from ingest.doctor.scanning import ANY_NAME, Scan
from ingest.sources.environment import Distribution, module_name

_NOT_FOR_USERS = re.compile(
    r"(.*/)?(_*test(ing|_?utils)?|\w+_tests?|benchmarks?|examples?|docs?|setup|_?vendor(ed)?)"
    r"(/.*|\.py)"
)
"""A failure in one of these counts only if importing a package leads to it."""

_Cause = tuple[Fails, str, str, str, str]


class _Break(NamedTuple):
    distribution: Distribution
    project: str
    path: str
    lack: Lack
    detail: str | None
    ref: Reference
    spot: Spot
    timing: Timing


def examine(installed: Installed, only: str | None = None) -> Examination:
    """Return the findings of every distribution, or of one."""
    key = digest([installed.digest, only])
    if stored := installed.cache.get(key):
        return msgspec.msgpack.decode(stored, type=Examination)
    with collector_paused(), installed.display.shown():
        examination = _Examiner(installed, only).examine()
    installed.cache.put({key: msgspec.msgpack.encode(examination)})
    return examination


class _Examiner:
    def __init__(self, installed: Installed, only: str | None = None) -> None:
        self._only = only
        self._installed, self._environment = installed, installed.environment
        self._imports = Imports(installed)
        self._required = {
            project_name(requirement.name)
            for each in self._environment.distributions.values()
            for requirement in self._environment.requirements(each)
        }
        self._patchers: dict[Names, set[str]] = defaultdict(set)
        self._imported: dict[str, set[str]] = defaultdict(set)
        """By distribution: itself, and those whose packages it imports."""

    def examine(self) -> Examination:
        installed = self._installed
        words = (installed.words(each).packages for each in installed.modules.values() if each)
        absent = {each for each in set().union(*words) if self._may_be_required(each)}
        scans = installed.scans(list(self._users({*installed.packages, *absent})))
        for path, scan in scans.items():
            self._note_patches(path, scan)
        uses = {path: list(self._of_others(path, scan)) for path, scan in scans.items()}
        installed.read_packages({ref.names[0] for each in uses.values() for ref in each})
        suspects = {path: set(filter(self._fails, refs)) for path, refs in uses.items()}
        uninstalled = list(self._uninstalled(scans))
        # Guards take one core. The others scan what following the imports will ask for next.
        ahead = self._imports.files_leading_to(module_name(e.spot.file) for e in uninstalled)
        with installed.scanning_meanwhile(e for e in ahead if not _NOT_FOR_USERS.fullmatch(e)):
            breaks = [*self._confirmed(suspects), *uninstalled]
        unreadable = installed.unreadable | dict.fromkeys(
            self._environment.unreadable, "it gives no name or no version"
        )
        return Examination(
            len(self._environment.distributions),
            self._findings(breaks),
            dict(sorted(unreadable.items())),
        )

    def _users(self, packages: set[str]) -> Iterator[str]:
        """Yield the files that may import one of the packages from another distribution."""
        installed = self._installed
        for path in filter(None, installed.modules.values()):
            if (owner := installed.owner(path)) and self._only in (None, owner.name):
                own = {top_level(path)} - installed.shared
                if (installed.words(path).packages & packages) - own:
                    yield path

    def _may_be_required(self, package: str) -> bool:
        return (
            package not in self._installed.packages
            and self._environment.folders.complete
            and (
                distribution_of(package) != project_name(package)
                or project_name(package) in self._required
            )
        )

    def _note_patches(self, path: str, scan: Scan) -> None:
        if owner := self._installed.owner(path):
            for names in scan.patches:
                self._patchers[names].add(owner.name)
            imported = (self._environment.distribution_of(".".join(e.names)) for e in scan.links)
            self._imported[owner.name].update(each.name for each in (owner, *imported) if each)

    def _of_others(self, path: str, scan: Scan) -> Iterator[Reference]:
        owner = self._installed.owner(path)
        for ref in scan.uses:
            if ref.names[0] in self._installed.packages:
                provider = self._environment.distribution_of(ref.path)
                if provider and provider != owner:
                    yield ref

    def _fails(self, ref: Reference) -> bool:
        package = ref.names[0]
        release = self._installed.view.releases[package]
        return isinstance(self._installed.compatibility(package).outcome(ref, release), Broken)

    def _confirmed(self, suspects: Mapping[str, set[Reference]]) -> Iterator[_Break]:
        """Yield the failing uses that no guard protects."""
        paths = [path for path, refs in suspects.items() if refs]
        with self._installed.display.bar("Evaluating guards") as progress:
            done = 0
            for scenario in scenarios(self._installed, paths):
                uses = [
                    use
                    for use in scenario.analysis.uses
                    if (path := use.mention.location.file) in scenario.paths
                    if any(each.ref in suspects[path] for each in use.readings)
                ]
                for result in scenario.results(uses):
                    place = result.use.mention.place
                    if isinstance(result.outcome, Broken):
                        sure = scenario.is_sure(place)
                        if timing := Timing.IMPORT if sure else scenario.timing(place):
                            yield from self._break(result, result.outcome, timing)
                progress(done := done + len(scenario.paths), len(paths))

    def _break(self, result: UseResult, outcome: Broken, timing: Timing) -> Iterator[_Break]:
        ref, location = result.ref, result.use.mention.location
        owner = self._installed.owner(location.file)
        provider = self._environment.distribution_of(ref.path)
        if not (owner and provider) or self._patching(ref) & self._imported[owner.name]:
            return
        if isinstance(outcome, Missing) and self._installed.is_namespace(parent(outcome.path)):
            return  # Another distribution would add it.
        if self._has_own_copy(location.file, ref.names[0]):
            return
        detail: str | None
        if not isinstance(outcome, Missing):
            path, lack, detail = ref.path, Lack.REFUSED, fault(outcome)
        elif outcome.removal and outcome.only_raises:
            path, lack, detail = outcome.path, Lack.RAISES, outcome.removal.message
        else:
            path, lack, detail = outcome.path, Lack.MISSING, None
        spot = Spot(location.file, location.line)
        yield _Break(owner, provider.name, path, lack, detail, ref, spot, timing)

    def _patching(self, ref: Reference) -> set[str]:
        """Return the distributions that may set what is used."""
        paths = [ref.names[:end] for end in range(2, len(ref.names) + 1)]
        paths += [(*each[:-1], ANY_NAME) for each in paths]
        return set().union(*(self._patchers.get(each, ()) for each in paths))

    def _has_own_copy(self, path: str, package: str) -> bool:
        """Return whether the file's package may put a copy of another first on `sys.path`."""
        installed, own = self._installed, top_level(path)
        copies = (f"/{package}/__init__.py", f"/{package}.py")
        if not any(each.endswith(copies) for each in installed.packages[own]):
            return False
        shallow = [
            source
            for module, source in installed.modules.items()
            if source and top_level(source) == own
            if module.count(".") <= 1 or f"{module_name(path)}.".startswith(f"{module}.")
        ]
        return any(each.alters_path for each in installed.scans(shallow).values())

    def _uninstalled(self, paths: Iterable[str]) -> Iterator[_Break]:
        """Yield the imports of a distribution that is known by name, and is not there."""
        for path in paths:
            owner = self._installed.owner(path)
            for link in self._imports.absent(module_name(path)) if owner else ():
                assert owner
                package, project = link.names[0], distribution_of(".".join(link.names))
                required = self._environment.requirements(owner)
                is_known = project != project_name(package) or any(
                    project_name(each.name) == project for each in required
                )
                ref = Reference((package,), modules=1)
                if (
                    is_known
                    and self._may_be_required(package)
                    and not self._has_own_copy(path, package)
                ):
                    spot = Spot(path, link.line)
                    yield _Break(
                        owner, project, package, Lack.ABSENT, None, ref, spot, Timing.IMPORT
                    )

    def _findings(self, breaks: list[_Break]) -> list[Finding]:
        goals = {module_name(each.spot.file) for each in breaks if each.timing is Timing.IMPORT}
        roots = {k: name for k, name in self._main_packages().items() if self._only in (None, name)}
        reaching = self._imports.roots_reaching(roots, goals) if goals else {}
        causes: dict[_Cause, list[tuple[_Break, set[str]]]] = defaultdict(list)
        for each in sorted(breaks, key=lambda each: each.spot):
            module, at_import = module_name(each.spot.file), each.timing is Timing.IMPORT
            failing = {roots[root] for root in reaching[module]} if at_import else set()
            failing -= self._patching(each.ref)
            if failing:
                fails = Fails.ON_IMPORT
            elif each.lack is Lack.ABSENT or _NOT_FOR_USERS.fullmatch(each.spot.file):
                continue
            elif self._imports.in_use(module):
                fails = Fails.ON_MODULE if at_import else Fails.ON_CALL
            else:
                continue
            cause = fails, each.distribution.name, each.project, each.path, each.detail or ""
            causes[cause].append((each, failing))
        findings = []
        for (fails, *_), found in causes.items():
            # The place that is named is one that stops the distribution's own import, if any does.
            found.sort(key=lambda e: e[0].distribution.name not in e[1])
            first, provider = found[0][0], self._environment.distributions.get(found[0][0].project)
            findings.append(
                Finding(
                    fails,
                    first.distribution.name,
                    first.distribution.version,
                    first.project,
                    provider.version if provider else None,
                    first.path,
                    first.lack,
                    first.detail,
                    tuple(dict.fromkeys(each.spot for each, _ in found)),
                    tuple(sorted(set().union(*(failing for _, failing in found)))),
                    tuple(dict.fromkeys(each.ref for each, _ in found)),
                )
            )
        return sorted(findings, key=lambda e: (list(Fails).index(e.fails), e.distribution, e.spots))

    def _main_packages(self) -> dict[str, str]:
        """Return the modules that users import a distribution by, each with its distribution."""
        installed, found = self._installed, defaultdict[str, list[str]](list)
        for module, path in installed.modules.items():
            owner = path and installed.owner(path)
            if path and owner and not _NOT_FOR_USERS.fullmatch(path):
                above = installed.modules.get(module.rpartition(".")[0])
                is_outermost = not any(module.startswith(f"{each}.") for each in found[owner.name])
                if is_outermost or (above and project_name(module) == owner.name):
                    found[owner.name].append(module)
        roots: dict[str, str] = {}
        for name, modules in found.items():
            named = [
                each for each in modules if name in (project_name(each), distribution_of(each))
            ]
            public = [each for each in modules if "._" not in f".{each}"]
            packages = [e for e in public if (installed.modules[e] or "").endswith("__init__.py")]
            roots |= dict.fromkeys(named or packages or public, name)
        return roots
