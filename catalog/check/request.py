"""What a check is asked, and the releases that this chooses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.check import declarations, fixing
from catalog.check.findings.porting import Port
from catalog.check.findings.scenario import Choice
from catalog.check.report import Declaration, Mismatch, Unmatched
from catalog.compat.compatibility import Compatibility
from catalog.frameworks import FRAMEWORKS
from catalog.model.errors import BadInput, NotFound
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import pep440, project_name, without_local
from catalog.query.stack.layers import BACKEND, FRAMEWORK, PLUGIN, TOOLKIT
from catalog.query.stack.pairing import matched
from catalog.query.view import View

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
    target: str | None = None
    """The chip on which the ops are to run. `releases` may then name any layer of its stack."""
    dtype: str | None = None


class NotRecorded(BadInput):
    """The catalog lacks a project or a release that was asked for."""


def recorded_project(view: View, name: str) -> Project:
    try:
        return view.inventory.project(name.strip())
    except NotFound as error:
        raise NotRecorded(str(error)) from None


def target_releases(
    view: View,
    request: CheckRequest,
    owners: Sequence[Compatibility],
    indirect: Collection[Project],
) -> tuple[dict[Compatibility, Choice], Port | None]:
    """Return the one release of each project that has one, and the stack below them for a chip."""
    if request.target is None:
        if request.dtype:
            raise BadInput("--dtype needs a --target, such as 310p")
        return choices(view, request.releases, owners, indirect), None
    if request.declared is not None:
        raise BadInput("--target is for one release of each layer, so --declared cannot go with it")
    by_name = {each.project.name: each for each in owners}
    below = {BACKEND, PLUGIN, TOOLKIT} - by_name.keys()
    of_code, named = [], {}
    for text in request.releases:
        name, _, version = map(str.strip, text.rpartition("=="))
        if project_name(name) in below:
            named[project_name(name)] = _release(recorded_project(view, name), version)
        else:
            of_code.append(text)
    targets = choices(view, of_code, owners, indirect)
    named |= {compat.project.name: choice.release for compat, choice in targets.items()}
    if FRAMEWORK in by_name or BACKEND in by_name:
        backend = recorded_project(view, BACKEND)
        if named.keys().isdisjoint({FRAMEWORK, BACKEND, PLUGIN, TOOLKIT}):
            named[BACKEND] = _release(backend, LATEST)
    layers = matched(view.inventory, named)
    for name in [PLUGIN, TOOLKIT] if BACKEND in named or FRAMEWORK in named else [TOOLKIT]:
        if project := view.inventory.find(name):
            layers.chosen.setdefault(name, _release(project, LATEST))
    for name, compat in by_name.items():
        if name in FRAMEWORKS and compat not in targets:
            release = layers.chosen.setdefault(name, _release(compat.project, LATEST))
            targets[compat] = Choice(release, release.version)
    return targets, Port(view, layers, request.target, request.dtype)


def choices(
    view: View, texts: Iterable[str], owners: Sequence[Compatibility], indirect: Collection[Project]
) -> dict[Compatibility, Choice]:
    by_project = {compat.project: compat for compat in owners}
    found: dict[Compatibility, Choice] = {}
    for text in texts:
        name, _, version = map(str.strip, text.rpartition("=="))
        direct = [each for each in by_project if each not in indirect] or list(by_project)
        candidates = [recorded_project(view, name)] if name else direct
        if candidates[1:]:
            candidates = [each for each in candidates if each.find(version)]
        if len(candidates) != 1:
            names = [each.name for each in direct]
            if not candidates:
                raise BadInput(f"none of {', '.join(names)} has a release {version} in the catalog")
            raise BadInput(f"say which of {', '.join(names)} is meant, as in {names[0]}=={version}")
        (project,) = candidates
        if project not in by_project:
            raise BadInput(f"{project.name} is not being checked; add --project {project.name}")
        if by_project[project] in found:
            raise BadInput(f"give one release of {project.name}, or none to check them all")
        release = _release(project, version)
        found[by_project[project]] = Choice(release, version if "+" in version else release.version)
    return found


def _release(project: Project, version: str) -> Release:
    try:
        return project.release(_latest(project) if version.lower() == LATEST else version)
    except NotFound as error:
        raise NotRecorded(str(error)) from None


def _latest(project: Project) -> str:
    """Return the newest recorded release; a pre-release only if there is nothing else."""
    final = [
        each for each in project.releases if not (found := pep440(each)) or not found.is_prerelease
    ]
    return (final or list(project.releases))[-1]


def mismatches(targets: Mapping[Compatibility, Choice]) -> Iterator[Mismatch]:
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


def declared_releases(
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
