"""One check, from files and a request to a report."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter

from catalog.check import fixing, unchecked
from catalog.check.code.codebase import Codebase
from catalog.check.code.files import SourceFile, Unreadable
from catalog.check.code.reading import read_codebase
from catalog.check.findings.owners import Owners
from catalog.check.findings.projects import ProjectCheck
from catalog.check.findings.renames import Rename, renames
from catalog.check.findings.scenario import Analysis
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.results import Results
from catalog.check.meaning.uses import Use, written_paths
from catalog.check.report import ProjectReport, Report, Skipped
from catalog.check.request import (
    CheckRequest,
    choices,
    declared_releases,
    mismatches,
    recorded_project,
    target_releases,
)
from catalog.compat.bases import bases_of
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import SkipReason
from catalog.frameworks import MOUNTS, PACKAGES
from catalog.model.errors import BadInput, LimitExceeded
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.paths import parts
from catalog.model.releases.versions import project_name
from catalog.query.view import View

LONGEST_CODE = 200_000
MOST_NAMES = 2000


class NothingToCheck(BadInput):
    def __init__(self, projects: Sequence[str], imports: Sequence[str]) -> None:
        known = f"the code imports none of the catalog's projects, which are {', '.join(projects)}"
        super().__init__(known if projects else "the catalog is empty: run `opcat ingest` first")
        self.imports = imports
        """The third-party packages that the code does import."""


def check_text(view: View, code: str, request: CheckRequest) -> Report:
    """Check one file's text, within the limits that a server needs."""
    if len(code) > LONGEST_CODE:
        raise LimitExceeded(f"the code has {len(code):,} characters; the limit is {LONGEST_CODE:,}")
    files = [SourceFile("code.py", "", ["__main__"], code)]
    return check(view, files, request._replace(most_names=MOST_NAMES))


def check(view: View, files: Sequence[SourceFile], request: CheckRequest) -> Report:
    named = [recorded_project(view, each) for each in request.projects]
    codebase = read_codebase(files)
    if not codebase.files:
        location, cause, _ = codebase.unreadable[0]
        raise BadInput(f"no file could be read: {location.text}: {cause}")
    if request.most_names is not None:
        _limit(codebase, request.most_names)
    unread = unchecked.packages_in_unreadable(codebase, files, view.inventory)
    everyone = _projects(view, codebase, set().union(*filter(None, unread.values())), request)
    indirect = _of_bases(view, codebase, everyone.values())
    everyone |= indirect
    lacking = unchecked.third_party_imports(codebase, files)
    lacking = lacking.difference(*(each.packages for each in everyone.values()))
    chosen = [everyone[each] for each in dict.fromkeys(named)]
    chosen = chosen or [compat for compat in everyone.values() if compat.packages]
    if not chosen:
        raise NothingToCheck(list(view.inventory.projects), sorted(lacking))
    owners = Owners(chosen, everyone.values())
    targets, port = target_releases(view, request, owners.chosen, indirect)
    starts = choices(view, request.origins, owners.chosen, indirect)
    if stray := starts.keys() - targets.keys():
        raise BadInput(f"--from needs a --release of {stray.pop().project.name} to upgrade to")

    declared, unmatched = declared_releases(owners.chosen, targets, request.declared)
    releases = {compat: list(compat.project.releases.values()) for compat in owners.chosen}
    releases |= {compat: [choice.release] for compat, choice in targets.items()}
    releases |= {compat: admitted for compat, (_, admitted) in declared.items()}
    analysis = _analysis(view, codebase, owners, releases)
    shares, skipped = _by_owner(analysis)
    parts: list[ProjectReport] = []
    to_fix: list[Rename] = []
    for compat, uses in shares.items():
        if compat.project in indirect and not (uses or compat in targets):
            unmatched = [each for each in unmatched if each.project != compat.project.name]
            continue
        project = ProjectCheck(analysis, compat, uses, targets)
        if compat in targets:
            origin = starts[compat].release if compat in starts else None
            parts.append(project.on_one(targets[compat].release, origin, port))
        elif compat in declared:
            parts.append(project.on_declared(*declared[compat]))
        elif request.declared is None:
            parts.append(project.on_each())
        if request.fix and (compat in targets or compat in declared):
            to_fix += renames(compat, {each: project.results(each) for each in releases[compat]})
    return Report(
        codebase.files,
        list(_unreadable(codebase, unread, chosen)),
        sorted(lacking),
        parts,
        sorted(chain(*(each.findings for each in parts)), key=attrgetter("location")),
        sum(each.checked for each in parts),
        sorted(chain(skipped, *(each.skipped for each in parts)), key=attrgetter("location")),
        [*mismatches(targets), *unmatched],
        *(fixing.plan(to_fix, request.fix) if request.fix else ([], [])),
        port.summary() if port else None,
    )


def _unreadable(
    codebase: Codebase, names: Mapping[str, set[str] | None], chosen: Sequence[Compatibility]
) -> Iterator[Unreadable]:
    checked = {package for compat in chosen for package in compat.packages}
    for each in codebase.unreadable:
        named = names.get(each.location.file)
        yield each._replace(packages=None if named is None else frozenset(named & checked))


def _limit(codebase: Codebase, most: int) -> None:
    count = len({*written_paths(codebase), *codebase.member_readers, *codebase.packages})
    if count > most:
        raise LimitExceeded(f"the code has {count:,} different names; the limit is {most:,}")


def _projects(
    view: View, codebase: Codebase, in_unread_files: set[str], request: CheckRequest
) -> dict[Project, Compatibility]:
    imported = codebase.packages | in_unread_files
    # `torch.npu` needs no import of torch_npu, so it counts as one where that project is asked for.
    asked = {project_name(each.rpartition("==")[0]) for each in request.releases}
    asked |= {project_name(each.strip()) for each in request.projects}
    for mount, (package, *_) in MOUNTS.items():
        if project_name(package) in asked and mount[0] in imported:
            imported |= {package} if mount[-1] in codebase.member_readers else set()
    return {each: Compatibility(view, each, imported) for each in view.inventory.projects.values()}


def _of_bases(
    view: View, codebase: Codebase, imported: Collection[Compatibility]
) -> dict[Project, Compatibility]:
    """Return the projects that the code does not import, but whose classes are bases of its own."""
    others = [each.project for each in imported if not each.packages]
    written, packages = set(written_paths(codebase)) if others else (), set[str]()
    for compat in imported:
        *_, newest = compat.project.releases.values()
        paths = [".".join(each) for each in written if each[0] in compat.packages]
        view.expect_states((newest, each) for each in paths)
        packages.update(parts(base)[0] for each in paths for base in bases_of(view, [newest], each))
    found = (Compatibility(view, each, packages) for each in others if packages)
    return {each.project: each for each in found if each.packages}


def _analysis(
    view: View,
    codebase: Codebase,
    owners: Owners,
    releases: Mapping[Compatibility, Sequence[Release]],
) -> Analysis:
    # The newest release annotates what older ones only return.
    by_package: dict[str, Sequence[Release]] = {p: [] for p in PACKAGES if PACKAGES[p].dispatcher}
    for compat, chosen in releases.items():
        *_, newest = compat.project.releases.values()
        by_package |= dict.fromkeys(compat.packages, tuple(dict.fromkeys([*chosen, newest])))
    results = Results(view, by_package)
    results.expect(set(written_paths(codebase)))
    return Analysis(codebase, Resolver(codebase, results), owners)


def _by_owner(analysis: Analysis) -> tuple[dict[Compatibility, list[Use]], list[Skipped]]:
    """Return each project's uses, and those for which no project that is checked answers."""
    owners, skipped = analysis.owners, []
    owners.expect({use.ref for use in analysis.uses})
    shares: dict[Compatibility, list[Use]] = {compat: [] for compat in owners.chosen}
    for use in analysis.uses:
        if compat := owners.of(use.ref):
            shares[compat].append(use)
        elif any(use.ref.names[0] in each.packages for each in owners.chosen):
            reason = use.skip or SkipReason.UNKNOWN
            skipped.append(Skipped(use.mention.location, use.ref.path, reason))
    return shares, skipped
