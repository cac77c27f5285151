"""Choosing among the ops that an error may be about, and working out the pin."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog.compat.replacements import replacement
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle, Replay, Replays
from catalog.model.log.inventory import Project
from catalog.model.ops.paths import parts
from catalog.model.releases import lifetime, pins
from catalog.model.releases.versions import version_key
from catalog.query.lifetimes import removal
from catalog.query.ops import Op
from catalog.query.search import near_spelling


def replays_of(known: lifetime.Known) -> dict[str, Replay]:
    return {version: Replay.WORKS if works else Replay.RAISES for version, works in known.items()}


class CandidateOp(NamedTuple):
    draft: Diagnosis
    """All but what follows from the outcomes."""
    replays: Replays
    named: bool = True
    """The paste leaves no doubt that this op is meant."""
    public: bool = True

    @property
    def op(self) -> Op:
        return self.draft.op


def conclude(context: Context, candidates: list[CandidateOp], name: str) -> Conclusion:
    """Choose the op that works in some releases only, or else in none."""
    if not candidates:
        return Doubt(Obstacle.NOT_RECORDED, name)
    possible = [each for each in candidates if not _ruled_out(context, each)]
    fixable = [each for each in possible if _fixable(context, each)]
    for each in _best_ranked(fixable or possible or candidates):
        context.replays.setdefault(each.op.project.name, each.replays)
    if fixable:
        found = [_diagnose(context, each) for each in _best_ranked(fixable)]
        if len({(each.op.project, each.specifier) for each in found}) > 1:
            return Doubt(Obstacle.AMBIGUOUS, name, tuple(each.op for each in found))
        if found[0].specifier or not found[0].assumed:
            return found[:1]
    never_working = [each for each in _best_ranked(candidates) if _never_works(each)]
    if len(never_working) == 1 and never_working[0].named:
        return [_diagnose(context, never_working[0])]
    return _doubt(context, _best_ranked(candidates), name)


def _diagnose(context: Context, candidate: CandidateOp) -> Diagnosis:
    project = candidate.op.project
    known = {version: replay is Replay.WORKS for version, replay in candidate.replays.items()}
    enough = known | dict.fromkeys(candidate.draft.also_needs, False)
    found = candidate.draft._replace(
        lifetime=lifetime.lifetime(project.lineage, known),
        failing=tuple(version for version, works in known.items() if not works),
        specifier=specifier(context, project, enough),
        assumed=(candidate.draft.assumed or not candidate.named) and not context.mentioned,
        installed=installed(context, project),
    )
    return _with_replacement(context, found) if found.cause is Lack.NAME else found


def _with_replacement(context: Context, found: Diagnosis) -> Diagnosis:
    """Add what to write in the release that the paste names, or else in the newest that fails."""
    view, op = context.view, found.op
    found = found._replace(removal=removal(view, op))
    if not (found.lifetime or found.removal):
        return found._replace(guess=near_spelling(view.loader, op))
    asked = [found.installed] if found.installed in found.failing else found.failing[-1:]
    new = next((replacement(view, op, each) for each in asked if each), None)
    return found._replace(replacements=new.paths if new else ())


def specifier(context: Context, project: Project, known: lifetime.Known) -> str | None:
    """Return a pin of releases that are known to work, without the one that the paste names."""
    works = dict(known)
    if version := installed(context, project):
        works[version] = False
    return pins.specifier(project.lineage, works)


def installed(context: Context, project: Project) -> str | None:
    version = context.paste.version_of(project.name)
    release = project.find(version) if version else None
    return release.version if release else version


def widest_paths(context: Context, ops: Iterable[Op]) -> list[Op]:
    """Keep one path for each definition: the one that most releases have, since files move."""
    ops = list(ops)
    context.view.expect_ops(ops)

    def order(op: Op) -> tuple[int, bool, int, str]:
        return (
            -len(context.definitions(op)),
            not is_public(context, op),
            len(parts(op.path)),
            op.path,
        )

    chosen = []
    seen: set[tuple[Project, str]] = set()
    for op in sorted(ops, key=order):
        homes = context.homes(op)
        if homes and seen.isdisjoint(homes):
            chosen.append(op)
        seen |= homes
    return chosen


def is_public(context: Context, op: Op) -> bool:
    return any(state.public for state in context.states(op))


def _ruled_out(context: Context, candidate: CandidateOp) -> bool:
    return candidate.replays.get(installed(context, candidate.op.project) or "") is Replay.WORKS


def _fixable(context: Context, candidate: CandidateOp) -> bool:
    replays, project = set(candidate.replays.values()), candidate.op.project
    if Replay.WORKS not in replays:
        return False
    if Replay.RAISES in replays:
        return True
    # It did fail somewhere: in a release of which nothing is known, or beyond those recorded.
    if version := installed(context, project):
        first, *_, last = map(version_key, [*project.releases, *list(project.releases)[-1:]])
        unknown = version in project.releases or not first <= version_key(version) <= last
        return candidate.named and unknown
    return candidate.named and len(candidate.replays) < len(project.releases)


def _never_works(candidate: CandidateOp) -> bool:
    replays = list(candidate.replays.values())
    whole = [v for v, release in candidate.op.project.releases.items() if release.complete]
    all_known = all(version in candidate.replays for version in whole)
    return all_known and Replay.RAISES in replays and Replay.WORKS not in replays


def _best_ranked(candidates: list[CandidateOp]) -> list[CandidateOp]:
    """Keep the best of each project, as for any short name: public, then the shorter path."""

    def rank(candidate: CandidateOp) -> tuple[bool, int]:
        return not candidate.public, len(parts(candidate.op.path))

    candidates = [each for each in candidates if each.public] or candidates
    best = {each.op.project: rank(each) for each in sorted(candidates, key=rank, reverse=True)}
    return [each for each in candidates if rank(each) == best[each.op.project]]


def _doubt(context: Context, candidates: list[CandidateOp], name: str) -> Doubt:
    candidate, *others = candidates
    ops = tuple(each.op for each in candidates)
    if others or _never_works(candidate):
        return Doubt(Obstacle.UNNAMED, name, ops if candidate.public else ())
    if _ruled_out(context, candidate):
        version = installed(context, candidate.op.project) or ""
        return Doubt(Obstacle.INSTALLED_RELEASE_WORKS, name, ops, releases=(version,))
    if unknown := tuple(v for v in candidate.op.project.releases if v not in candidate.replays):
        return Doubt(Obstacle.NOT_KNOWN, name, ops, releases=unknown)
    working = tuple(v for v, replay in candidate.replays.items() if replay is Replay.WORKS)
    return Doubt(Obstacle.NO_RELEASE_FAILS, name, ops, releases=working)
