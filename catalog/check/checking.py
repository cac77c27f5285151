"""One check, from files and a request to a report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.check import declarations, fixing, frameworks
from catalog.check.code.files import SourceFile
from catalog.check.code.program import Program
from catalog.check.code.reading import read_program
from catalog.check.judging.judge import Judge, Judges
from catalog.check.judging.replacements import Replacement, replacements
from catalog.check.judging.rulings import Analysis, Choice
from catalog.check.judging.verdicts import Hearing
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.results import Results
from catalog.check.meaning.uses import SkipReason, Use, written_paths
from catalog.check.report import Declaration, Mismatch, Report, Skipped, Unmatched
from catalog.model.errors import BadInput, LimitExceeded, NotFound
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import pep440, project_name, without_local
from catalog.query.view import View


class CheckRequest(NamedTuple):
    projects: Sequence[str] = ()
    releases: Sequence[str] = ()
    """Each `VERSION` or `PROJECT==VERSION`."""
    origins: Sequence[str] = ()
    """The releases to upgrade from, in the same form."""
    declared: Sequence[declarations.Line] | None = None
    """The code's own requirements, to check the releases that they admit."""
    fix: bool = False
    most_names: int | None = None
    """Refuses code that names more different things than this, for each is looked up."""


def check(view: View, files: Iterable[SourceFile], request: CheckRequest) -> Report:
    if not view.inventory.projects:
        raise BadInput("the catalog is empty: run `opcat ingest` first")
    named = [_project(view, each) for each in request.projects]
    program = read_program(files)
    if not program.files:
        location, cause = program.unreadable[0]
        raise BadInput(f"no file could be read: {location.text}: {cause}")
    if request.most_names is not None:
        _limit(program, request.most_names)
    judges = _judges(view, program, named, request)
    targets = _choices(view, request.releases, judges.chosen)
    starts = _choices(view, request.origins, judges.chosen)
    if stray := starts.keys() - targets.keys():
        raise BadInput(f"--from needs a --release of {stray.pop().project.name} to upgrade to")

    report = Report(program.files, program.unreadable)
    report.cautions += _mismatches(targets)
    declared = _declared(judges.chosen, targets, request.declared, report)
    releases = {judge: list(judge.project.releases.values()) for judge in judges.chosen}
    releases |= {judge: [choice.release] for judge, choice in targets.items()}
    releases |= {judge: admitted for judge, (_, admitted) in declared.items()}
    analysis = _analysis(view, program, judges, releases)
    to_fix: list[Replacement] = []
    for judge, uses in _share_out(analysis, report).items():
        hearing = Hearing(report, analysis, judge, uses, targets)
        if judge in targets:
            hearing.on_one(
                targets[judge].release, starts[judge].release if judge in starts else None
            )
        elif judge in declared:
            hearing.on_declared(*declared[judge])
        elif request.declared is None:
            hearing.on_each()
        if request.fix and (judge in targets or judge in declared):
            to_fix += replacements(judge, {each: hearing.rulings(each) for each in releases[judge]})
    fixing.plan(report, to_fix)
    report.findings = sorted(dict.fromkeys(report.findings), key=lambda each: each.location)
    report.skipped.sort(key=lambda each: each.location)
    return report


def _limit(program: Program, most: int) -> None:
    count = len({*written_paths(program), *program.member_readers, *program.packages})
    if count > most:
        raise LimitExceeded(f"the code has {count:,} different names; the limit is {most:,}")


def _project(view: View, name: str) -> Project:
    try:
        return view.inventory.project(name.strip())
    except NotFound as error:
        raise BadInput(str(error)) from None


def _judges(
    view: View, program: Program, named: Sequence[Project], request: CheckRequest
) -> Judges:
    imported = program.packages
    # `torch.npu` needs no import of torch_npu, so it counts as one where that project is asked for.
    asked = {project_name(each.rpartition("==")[0]) for each in request.releases}
    asked |= {each.name for each in named}
    for mount, (package, *_) in frameworks.MOUNTS.items():
        if project_name(package) in asked and mount[0] in imported:
            imported |= {package} if mount[-1] in program.member_readers else set()
    everyone = {each: Judge(view, each, imported) for each in view.inventory.projects.values()}
    chosen = [everyone[each] for each in dict.fromkeys(named)]
    chosen = chosen or [judge for judge in everyone.values() if judge.packages]
    if not chosen:
        known = ", ".join(view.inventory.projects)
        raise BadInput(f"the code imports none of the catalog's projects, which are {known}")
    return Judges(chosen, [judge for judge in everyone.values() if judge not in chosen])


def _choices(view: View, texts: Iterable[str], judges: Sequence[Judge]) -> dict[Judge, Choice]:
    by_project = {judge.project: judge for judge in judges}
    found: dict[Judge, Choice] = {}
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
            release = project.release(version)
        except NotFound as error:
            raise BadInput(str(error)) from None
        found[by_project[project]] = Choice(release, version if "+" in version else release.version)
    return found


def _mismatches(targets: Mapping[Judge, Choice]) -> Iterator[Mismatch]:
    chosen = {judge.project.name: choice.release for judge, choice in targets.items()}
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
    judges: Sequence[Judge],
    targets: Mapping[Judge, Choice],
    lines: Sequence[declarations.Line] | None,
    report: Report,
) -> dict[Judge, tuple[Declaration, list[Release]]]:
    if lines is None:
        return {}
    found, left = {}, []
    for judge in (each for each in judges if each not in targets):
        declared = declarations.declaration_of(judge.project.name, lines)
        if declared and (admitted := declarations.admitted(declared, judge.project)):
            found[judge] = declared, admitted
        else:
            left.append(Unmatched(judge.project.name, declared))
    if not found:
        for name, declared in left:
            if declared:
                raise BadInput(
                    f"the catalog has no release that {declared.text} in {declared.file} admits; "
                    f"ingest one of {name}"
                )
        if not left:
            raise BadInput("--declared and --release both choose the releases; give one of them")
        raise BadInput(
            f"no requirement of {' or '.join(each.project for each in left)} is declared in "
            "pyproject.toml, setup.cfg, setup.py or a requirements file"
        )
    report.cautions += left
    return found


def _analysis(
    view: View, program: Program, judges: Judges, releases: Mapping[Judge, Sequence[Release]]
) -> Analysis:
    # The newest release annotates what older ones only return.
    by_package: dict[str, Sequence[Release]] = {frameworks.DISPATCHER[0]: []}
    for judge, chosen in releases.items():
        *_, newest = judge.project.releases.values()
        by_package |= dict.fromkeys(judge.packages, tuple(dict.fromkeys([*chosen, newest])))
    results = Results(view, by_package)
    results.expect(set(written_paths(program)))
    return Analysis(program, Resolver(program, results), judges)


def _share_out(analysis: Analysis, report: Report) -> dict[Judge, list[Use]]:
    """Counts the uses that no project that is being checked answers for."""
    judges = analysis.judges
    judges.expect({use.access for use in analysis.uses})
    shares: dict[Judge, list[Use]] = {judge: [] for judge in judges.chosen}
    for use in analysis.uses:
        if judge := judges.of(use.access):
            shares[judge].append(use)
        elif any(use.access.names[0] in each.packages for each in judges.chosen):
            reason = use.excuse or SkipReason.UNKNOWN
            report.skipped.append(Skipped(use.mention.location, use.access.path, reason))
    return shares
