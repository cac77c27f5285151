"""One check, from files and a request to a report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.check import declarations, fixing, unchecked
from catalog.check.code.codebase import Codebase
from catalog.check.code.files import SourceFile, Unreadable
from catalog.check.code.reading import read_codebase
from catalog.check.findings.owners import Owners
from catalog.check.findings.projects import ProjectCheck
from catalog.check.findings.renames import Rename, renames
from catalog.check.findings.scenario import Analysis, Choice
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.results import Results
from catalog.check.meaning.uses import Use, written_paths
from catalog.check.report import Declaration, Mismatch, ProjectReport, Report, Skipped, Unmatched
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import SkipReason
from catalog.frameworks import MOUNTS, PACKAGES
from catalog.model.errors import BadInput, LimitExceeded, NotFound
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import pep440, project_name, without_local
from catalog.query.view import View

LONGEST_CODE = 200_000
MOST_NAMES = 2000
LATEST = "latest"


class CheckRequest(NamedTuple):
    projects: Sequence[str] = ()
    releases: Sequence[str] = ()
    """Each `VERSION` or `PROJECT==VERSION`, where the version may be `latest`."""
    origins: Sequence[str] = ()
    """The releases to upgrade from, in the same form."""
    declared: Sequence[declarations.Line] | None = None
    """The code's own requirements, to check the releases that they admit."""
    fix: fixing.FixRequest | None = None
    most_names: int | None = None
    """Refuses code that names more different things than this, for each is looked up."""


class NotRecorded(BadInput):
    """The catalog lacks a project or a release that was asked for."""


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
    named = [_project(view, each) for each in request.projects]
    codebase = read_codebase(files)
    if not codebase.files:
        location, cause, _ = codebase.unreadable[0]
        raise BadInput(f"no file could be read: {location.text}: {cause}")
    if request.most_names is not None:
        _limit(codebase, request.most_names)
    unread = unchecked.packages_in_unreadable(codebase, files, view.inventory)
    everyone = _projects(view, codebase, set().union(*filter(None, unread.values())), request)
    lacking = unchecked.third_party_imports(codebase, files)
    lacking = lacking.difference(*(each.packages for each in everyone.values()))
    chosen = [everyone[each] for each in dict.fromkeys(named)]
    chosen = chosen or [compat for compat in everyone.values() if compat.packages]
    if not chosen:
        raise NothingToCheck(list(view.inventory.projects), sorted(lacking))
    owners = Owners(chosen, everyone.values())
    targets = _choices(view, request.releases, owners.chosen)
    starts = _choices(view, request.origins, owners.chosen)
    if stray := starts.keys() - targets.keys():
        raise BadInput(f"--from needs a --release of {stray.pop().project.name} to upgrade to")

    declared, unmatched = _declared(owners.chosen, targets, request.declared)
    releases = {compat: list(compat.project.releases.values()) for compat in owners.chosen}
    releases |= {compat: [choice.release] for compat, choice in targets.items()}
    releases |= {compat: admitted for compat, (_, admitted) in declared.items()}
    analysis = _analysis(view, codebase, owners, releases)
    shares, skipped = _by_owner(analysis)
    parts: list[ProjectReport] = []
    to_fix: list[Rename] = []
    for compat, uses in shares.items():
        project = ProjectCheck(analysis, compat, uses, targets)
        if compat in targets:
            origin = starts[compat].release if compat in starts else None
            parts.append(project.on_one(targets[compat].release, origin))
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
        [*_mismatches(targets), *unmatched],
        *(fixing.plan(to_fix, request.fix) if request.fix else ([], [])),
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


def _project(view: View, name: str) -> Project:
    try:
        return view.inventory.project(name.strip())
    except NotFound as error:
        raise NotRecorded(str(error)) from None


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


def _choices(
    view: View, texts: Iterable[str], owners: Sequence[Compatibility]
) -> dict[Compatibility, Choice]:
    by_project = {compat.project: compat for compat in owners}
    found: dict[Compatibility, Choice] = {}
    for text in texts:
        name, _, version = map(str.strip, text.rpartition("=="))
        candidates = [_project(view, name)] if name else list(by_project)
        if candidates[1:]:
            candidates = [each for each in candidates if each.find(version)]
        if len(candidates) != 1:
            names = [each.name for each in by_project]
            if not candidates:
                raise BadInput(f"none of {', '.join(names)} has a release {version} in the catalog")
            raise BadInput(f"say which of {', '.join(names)} is meant, as in {names[0]}=={version}")
        (project,) = candidates
        if project not in by_project:
            raise BadInput(f"{project.name} is not being checked; add --project {project.name}")
        if by_project[project] in found:
            raise BadInput(f"give one release of {project.name}, or none to check them all")
        try:
            release = project.release(_latest(project) if version.lower() == LATEST else version)
        except NotFound as error:
            raise NotRecorded(str(error)) from None
        found[by_project[project]] = Choice(release, version if "+" in version else release.version)
    return found


def _latest(project: Project) -> str:
    """Return the newest recorded release; a pre-release only if there is nothing else."""
    final = [
        each for each in project.releases if not (found := pep440(each)) or not found.is_prerelease
    ]
    return (final or list(project.releases))[-1]


def _mismatches(targets: Mapping[Compatibility, Choice]) -> Iterator[Mismatch]:
    chosen = {compat.project.name: choice.release for compat, choice in targets.items()}
    for name, release in chosen.items():
        for text in release.requires or ():
            try:
                requirement = Requirement(text)
            except InvalidRequirement:
                continue
            other = chosen.get(project_name(requirement.name))
            if other and pep440(other.version) and "extra" not in str(requirement.marker):
                lines = [declarations.Line(text, name)]
                wanted = declarations.declaration_of(other.project, lines)
                if wanted and not declarations.admits(wanted, without_local(other.version)):
                    yield Mismatch(name, release.version, wanted.text, other.project, other.version)


def _declared(
    owners: Sequence[Compatibility],
    targets: Mapping[Compatibility, Choice],
    lines: Sequence[declarations.Line] | None,
) -> tuple[dict[Compatibility, tuple[Declaration, list[Release]]], list[Unmatched]]:
    """Return each project's requirement and the releases that it admits, and those with none."""
    if lines is None:
        return {}, []
    found, left = {}, []
    for compat in (each for each in owners if each not in targets):
        declared = declarations.declaration_of(compat.project.name, lines)
        if declared and (admitted := declarations.admitted(declared, compat.project)):
            found[compat] = declared, admitted
        else:
            left.append(Unmatched(compat.project.name, declared))
    if not found:
        for name, declared in left:
            if declared:
                raise NotRecorded(
                    f"the catalog has no release that {declared.text} in {declared.file} admits; "
                    f"ingest one of {name}"
                )
        if not left:
            raise BadInput("--declared and --release both choose the releases; give one of them")
        raise BadInput(
            f"no requirement of {' or '.join(each.project for each in left)} is declared in "
            "pyproject.toml, setup.cfg, setup.py or a requirements file"
        )
    return found, left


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
