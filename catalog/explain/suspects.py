"""Choosing among the ops that an error may be about, and working out the pin."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Obstacle
from catalog.explain.scene import Scene
from catalog.model.log.inventory import Project
from catalog.model.ops.paths import parts
from catalog.model.releases import lifetime
from catalog.model.releases.versions import version_key
from catalog.query.ops import Op


class Outcome(Enum):
    WORKS = auto()
    RAISES = auto()
    """This very error."""
    FAILS_OTHERWISE = auto()
    """As where the op that refuses a call is not there at all."""


Outcomes = Mapping[str, Outcome]
"""By release, in version order. Releases left out are unknown."""


class Suspect(NamedTuple):
    draft: Diagnosis
    """All but what follows from the outcomes."""
    outcomes: Outcomes
    named: bool = True
    """The paste leaves no doubt that this op is meant."""
    public: bool = True

    @property
    def op(self) -> Op:
        return self.draft.op


def conclude(scene: Scene, suspects: list[Suspect], name: str) -> Conclusion:
    """The op for which some release explains the error; failing that, one that no release mends."""
    if not suspects:
        return Doubt(Obstacle.NOT_RECORDED, name)
    possible = [each for each in suspects if not _ruled_out(scene, each)]
    if mendable := [each for each in possible if _mendable(scene, each)]:
        found = [_diagnose(scene, each) for each in _foremost(mendable)]
        if len({(each.op.project, each.specifier) for each in found}) > 1:
            return Doubt(Obstacle.AMBIGUOUS, name, tuple(each.op for each in found))
        if found[0].specifier or not found[0].assumed:
            return found[:1]
    hopeless = [each for each in _foremost(suspects) if _hopeless(each)]
    if len(hopeless) == 1 and hopeless[0].named:
        return [_diagnose(scene, hopeless[0])]
    return _doubt(scene, _foremost(suspects), name)


def _diagnose(scene: Scene, suspect: Suspect) -> Diagnosis:
    project = suspect.op.project
    known = {version: outcome is Outcome.WORKS for version, outcome in suspect.outcomes.items()}
    enough = known | dict.fromkeys(suspect.draft.also_needs, False)
    return suspect.draft._replace(
        lifetime=lifetime.lifetime(project.lineage, known),
        failing=tuple(version for version, works in known.items() if not works),
        specifier=None if _may_shut_out(scene, suspect) else specifier(scene, project, enough),
        assumed=(suspect.draft.assumed or not suspect.named) and not scene.mentioned,
        installed=installed(scene, project),
    )


def _may_shut_out(scene: Scene, suspect: Suspect) -> bool:
    """Whether a whole release beside a working one is unknown, so that it may well work too."""
    project, outcomes = suspect.op.project, suspect.outcomes
    whole = [v for v, release in project.releases.items() if release.complete or v in outcomes]
    unknown = {version for version in whole if version not in outcomes}
    if version := installed(scene, project):
        unknown.discard(version)
    elif len(unknown) == 1 and Outcome.RAISES not in outcomes.values():
        return False  # It is the only one left that can have raised the error.
    return any(
        unknown.intersection(pair) and Outcome.WORKS in map(outcomes.get, pair)
        for pair in pairwise(whole)
    )


def specifier(scene: Scene, project: Project, known: lifetime.Known) -> str | None:
    """Only releases that are known to work, and never the one that the paste names."""
    works = {version: known.get(version, False) for version in project.releases}
    if version := installed(scene, project):
        works[version] = False
    return lifetime.specifier({each: works[each] for each in sorted(works, key=version_key)})


def installed(scene: Scene, project: Project) -> str | None:
    version = scene.paste.version_of(project.name)
    release = project.find(version) if version else None
    return release.version if release else version


def widest_paths(scene: Scene, ops: Iterable[Op]) -> list[Op]:
    """One path for each definition: the one that most releases have, since files move."""
    ops = list(ops)
    scene.view.expect_ops(ops)

    def order(op: Op) -> tuple[int, bool, int, str]:
        states = [state for state in scene.states(op) if state.definition]
        return -len(states), not is_public(scene, op), len(parts(op.path)), op.path

    chosen = []
    seen: set[tuple[Project, str]] = set()
    for op in sorted(ops, key=order):
        homes = {(op.project, s.definition.defined_at) for s in scene.states(op) if s.definition}
        if homes and seen.isdisjoint(homes):
            chosen.append(op)
        seen |= homes
    return chosen


def is_public(scene: Scene, op: Op) -> bool:
    return any(state.public for state in scene.states(op))


def _ruled_out(scene: Scene, suspect: Suspect) -> bool:
    return suspect.outcomes.get(installed(scene, suspect.op.project) or "") is Outcome.WORKS


def _mendable(scene: Scene, suspect: Suspect) -> bool:
    outcomes, project = set(suspect.outcomes.values()), suspect.op.project
    if Outcome.WORKS not in outcomes:
        return False
    if Outcome.RAISES in outcomes:
        return True
    # It did fail somewhere: in a release of which nothing is known, or beyond those recorded.
    if version := installed(scene, project):
        first, *_, last = map(version_key, [*project.releases, *list(project.releases)[-1:]])
        unknown = version in project.releases or not first <= version_key(version) <= last
        return suspect.named and unknown
    return suspect.named and len(suspect.outcomes) < len(project.releases)


def _hopeless(suspect: Suspect) -> bool:
    outcomes = list(suspect.outcomes.values())
    whole = [v for v, release in suspect.op.project.releases.items() if release.complete]
    all_known = all(version in suspect.outcomes for version in whole)
    return all_known and Outcome.RAISES in outcomes and Outcome.WORKS not in outcomes


def _foremost(suspects: list[Suspect]) -> list[Suspect]:
    """As for any short name: within a project, public before internal, then the shorter path."""

    def rank(suspect: Suspect) -> tuple[bool, int]:
        return not suspect.public, len(parts(suspect.op.path))

    suspects = [each for each in suspects if each.public] or suspects
    best = {each.op.project: rank(each) for each in sorted(suspects, key=rank, reverse=True)}
    return [each for each in suspects if rank(each) == best[each.op.project]]


def _doubt(scene: Scene, suspects: list[Suspect], name: str) -> Doubt:
    suspect, *others = suspects
    ops = tuple(each.op for each in suspects)
    if others or _hopeless(suspect):
        return Doubt(Obstacle.UNNAMED, name, ops if suspect.public else ())
    if _ruled_out(scene, suspect):
        version = installed(scene, suspect.op.project) or ""
        return Doubt(Obstacle.INSTALLED_RELEASE_WORKS, name, ops, releases=(version,))
    if unknown := tuple(v for v in suspect.op.project.releases if v not in suspect.outcomes):
        return Doubt(Obstacle.NOT_KNOWN, name, ops, releases=unknown)
    working = tuple(v for v, outcome in suspect.outcomes.items() if outcome is Outcome.WORKS)
    return Doubt(Obstacle.NO_RELEASE_FAILS, name, ops, releases=working)
