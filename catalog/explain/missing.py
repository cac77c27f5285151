"""Errors about a module, or a name in a module or class, that is not there."""

import builtins
from collections.abc import Iterator
from itertools import pairwise

from catalog.compat.bases import inherited_member
from catalog.explain.candidates import CandidateOp, conclude, is_public, widest_paths
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle, Replay
from catalog.explain.reading.source import Chain
from catalog.explain.reading.symptoms import NoMember, NoModule, NoName
from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS, OpKind
from catalog.model.ops.paths import module_key, parent, parts, short_name
from catalog.model.releases.presence import Presence
from catalog.query.ops import Op

_MEMBERS = MEMBER_KINDS | {OpKind.CONSTANT, OpKind.NAME, OpKind.TOMBSTONE}


def no_module(context: Context, symptom: NoModule) -> Conclusion:
    path = symptom.path
    ops = _providers(context, path, module_key(path))
    if not ops:
        return context.unowned(path)
    candidates = [_candidate(context, op, module_key(path)) for op in ops]
    if not parent(path) and all(Replay.RAISES not in s.replays.values() for s in candidates):
        return Doubt(Obstacle.NOT_INSTALLED, path, tuple(ops))
    return _conclude(context, [_narrowed(context, each) for each in candidates], path)


def no_name(context: Context, symptom: NoName) -> Conclusion:
    path = f"{symptom.module}.{symptom.name}"
    ops = _providers(context, path, path)
    if not ops:
        return context.unowned(path)
    return _conclude(context, [_narrowed(context, _candidate(context, op)) for op in ops], path)


def no_member(context: Context, symptom: NoMember) -> Conclusion:
    name = ".".join(filter(None, [symptom.owner, symptom.name]))
    found = _owners(context, symptom)
    if isinstance(found, Doubt):
        return found
    owners, named = found
    if not owners:
        return Doubt(Obstacle.NOT_RECORDED if symptom.owner else Obstacle.UNNAMED, name)
    members = [Op(owner.project, f"{owner.path}.{symptom.name}") for owner in owners]
    context.view.expect_ops(members)
    candidates = [
        _member_candidate(context, op, named=named, public=is_public(context, owner))
        for owner, member in zip(owners, members, strict=True)
        for op in _added_by_others(context, member) or [_inherited(context, member) or member]
    ]
    return _conclude(context, candidates, name)


def _inherited(context: Context, member: Op) -> Op | None:
    if context.ever_there([member]):
        return None
    releases, path = member.project.releases.values(), member.path
    return inherited_member(context.view, releases, parent(path), short_name(path))


def _member_candidate(context: Context, op: Op, *, named: bool, public: bool) -> CandidateOp:
    """Return the candidate, counted as named if a public class of this name had the member."""
    draft, replays, *_ = _candidate(context, op)
    likely = public and bool(context.ever_there([op]))
    return CandidateOp(draft._replace(assumed=not named), replays, named or likely, public)


def _conclude(context: Context, candidates: list[CandidateOp], name: str) -> Conclusion:
    found = conclude(context, candidates, name)
    if not isinstance(found, Doubt):
        return found
    unloaded = [each.draft for each in candidates if each.named and each.draft.to_import]
    if unloaded and found.obstacle not in (Obstacle.AMBIGUOUS, Obstacle.NOT_KNOWN):
        return [unloaded[0]._replace(cause=Lack.NOT_IMPORTED)]
    return found


def _providers(context: Context, path: str, key: str) -> list[Op]:
    """The project of the package, unless only another one ever put the name there."""
    own = [Op(project, key) for project in context.owners(path)]
    others = _added_by_others(context, own[0]) if own else []
    if not own:
        others = context.ever_there([Op(project, key) for project in context.projects.values()])
    return [Op(op.project, path) for op in others or own]


def _added_by_others(context: Context, op: Op) -> list[Op]:
    if context.ever_there([op]):
        return []
    return context.ever_there([Op(project, op.path) for project in context.projects.values()])


def _candidate(context: Context, op: Op, key: str | None = None) -> CandidateOp:
    """`key` is given for an import of a module, which a function of its name does not satisfy."""
    own, owner = Op(op.project, key or op.path), Op(op.project, parent(op.path))
    context.view.expect_ops([own, owner])
    above = context.view.timeline(owner) if owner.path and not key else {}
    recorded = any(state.definition for state in above.values())
    replays = {}
    for version, state in context.view.timeline(own).items():
        if state.definition:
            replays[version] = Replay.WORKS
        elif state.removal and state.removal.refused:
            replays[version] = Replay.RAISES
        elif state.removal or (recorded and above[version].presence is Presence.ABSENT):
            replays[version] = Replay.FAILS_OTHERWISE
        elif state.presence is Presence.ABSENT:
            replays[version] = Replay.RAISES
    return CandidateOp(Diagnosis(op, Lack.NAME, to_import=_to_import(context, own)), replays)


def _to_import(context: Context, op: Op) -> str | None:
    """What has to be imported before the name can be reached through attributes."""
    found = context.definitions(op)
    if found and op.project not in context.owners(op.path):
        return op.project.name.replace("-", "_")
    is_module = found and found[-1].kind is OpKind.MODULE and found[-1].defined_at == op.path
    return op.path if is_module and "has no attribute" in context.message[:1000] else None


def _narrowed(context: Context, candidate: CandidateOp) -> CandidateOp:
    """Note the releases that have this name but lack the next one in the failing line."""
    needed = [Op(candidate.op.project, path) for path in _further_paths(context, candidate.op.path)]
    for op in context.ever_there(needed):
        works = {v for v, replay in candidate.replays.items() if replay is Replay.WORKS}
        lacking = {v for v in works if context.view.timeline(op)[v].presence is Presence.ABSENT}
        if lacking and lacking != works:
            needs = {**candidate.draft.also_needs, **dict.fromkeys(lacking, op.path)}
            if needs.keys() != works:
                candidate = candidate._replace(draft=candidate.draft._replace(also_needs=needs))
    return candidate


def _further_paths(context: Context, path: str) -> Iterator[str]:
    """`a.b.c` for an error about `a.b` in `import a.b.c`, `from a.b import c` or `a.b.c()`."""
    for frame, chains in context.lines:
        dotted = [".".join(chain.names) for chain in chains]
        if frame.source.startswith("from ") and dotted[2:3] == ["import"]:
            module = dotted[1]
            kept = [each for before, each in pairwise(dotted[2:]) if before != "as"]
            if module.startswith(path) or module == parent(path):
                yield from (f"{module}.{each}" for each in kept[:20])
                return
        if longer := [each for each in dotted if each.startswith(f"{path}.")]:
            yield longer[0]
            return


def _owners(context: Context, symptom: NoMember) -> tuple[list[Op], bool] | Doubt:
    """The classes that may be meant, and whether that is more than a likeness of names."""
    kind = short_name(symptom.owner)
    if symptom.owner == "NoneType" or hasattr(builtins, symptom.owner):
        return Doubt(Obstacle.UNRECOGNISED)
    written = _written_owner(context, symptom.name)
    if written and (not kind or written[-1] == kind):
        found = context.written(written) or (
            [] if kind else _holders(context, written, symptom.name)
        )
        if found:
            return found if isinstance(found, Doubt) else (found, context.settles(found))
        kind = written[-1]
    if parent(symptom.owner):
        if not context.owners(symptom.owner):
            return context.unowned(symptom.owner)
        classes = _classes(context, kind, parts(symptom.owner)[0])
        homes = [op for op in context.named(kind, CLASS_KINDS) if op.path == symptom.owner]
        return [op for op in classes if any(_same(context, op, h) for h in homes)] or classes, True
    base = _asked_last(context, symptom.name)
    if isinstance(base, Doubt):
        return base
    likely = context.likely(_classes(context, kind) if kind else [])
    if base:
        derived = [] if isinstance(likely, Doubt) else _derived(context, likely, base)
        return derived or base, bool(derived) or bool(
            context.ever_there(_members(base, symptom.name))
        )
    if not isinstance(likely, Doubt) and any(is_public(context, each) for each in likely):
        return likely, bool(context.mentioned)
    found = context.written(written) if written and context.is_whole(written) else []
    if found and isinstance(found, list):
        return found, True
    alike = _with_both(context, symptom) or likely
    return alike if isinstance(alike, Doubt) else (alike, False)


def _written_owner(context: Context, name: str) -> tuple[str, ...]:
    def has_it(chain: Chain) -> bool:
        return name in chain.names[1:]

    found = (chain for _, chains in context.lines for chain in filter(has_it, chains))
    return next((chain.up_to(name)[:-1] for chain in found), ())


def _holders(context: Context, written: tuple[str, ...], name: str) -> list[Op]:
    """Return the owner by way of its member: `mint` could be anything, but not `mint.real`."""
    if context.named(written[-1], CLASS_KINDS):
        return []  # The shortest path to a class may be newer than the class.
    found = context.written((*written, name))
    return [] if isinstance(found, Doubt) else [Op(op.project, parent(op.path)) for op in found]


def _classes(context: Context, name: str, package: str | None = None) -> list[Op]:
    found = context.named(name, CLASS_KINDS)
    return widest_paths(context, (op for op in found if package in (None, parts(op.path)[0])))


def _asked_last(context: Context, name: str) -> list[Op] | Doubt:
    """The class whose `__getattr__` raised the error: the object is one, or derives from one."""
    frame = context.frames[-1] if context.frames else None
    if frame is None or frame.function not in ("__getattr__", "__getattribute__"):
        return []
    modules = context.modules_of(frame)
    if frame.installed_package and not modules:
        return context.unowned(frame.installed_package)
    classes = [
        Op(op.project, parent(op.path))
        for op in (context.named(frame.function, [OpKind.METHOD]) if modules else [])
        if Op(op.project, parent(parent(op.path))) in modules
    ]
    having = [Op(op.project, parent(op.path)) for op in context.ever_there(_members(classes, name))]
    return _best_known_as(context, having or classes)


def _best_known_as(context: Context, classes: list[Op]) -> list[Op]:
    found = (
        same
        for op in classes
        for same in _classes(context, short_name(op.path))
        if _same(context, op, same)
    )
    return list(dict.fromkeys(found))


def _with_both(context: Context, symptom: NoMember) -> list[Op]:
    """Return the classes that had both the name and Python's suggestion, if both are long."""
    if min(len(symptom.name), len(symptom.neighbour)) < 10:
        return []
    classes = [Op(op.project, parent(op.path)) for op in context.named(symptom.name, _MEMBERS)]
    both = context.ever_there(_members(classes, symptom.neighbour))
    return _best_known_as(context, [Op(op.project, parent(op.path)) for op in both])


def _members(classes: list[Op], name: str) -> list[Op]:
    return [Op(op.project, f"{op.path}.{name}") for op in classes]


def _same(context: Context, one: Op, other: Op) -> bool:
    return not context.homes(one).isdisjoint(context.homes(other))


def _derived(context: Context, classes: list[Op], bases: list[Op]) -> list[Op]:
    """Keep the public subclasses of `bases`: a user's `Net` is not some test's `Net`."""
    homes = {home for base in bases for _, home in context.homes(base)}
    return [
        op
        for op in classes
        if is_public(context, op)
        and any(homes.intersection(d.mro) for d in context.definitions(op))
    ]
