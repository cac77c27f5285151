"""Errors about a module, or a name in a module or class, that is not there."""

import builtins
from collections.abc import Iterator
from itertools import pairwise

from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading.source import Chain
from catalog.explain.reading.symptoms import NoMember, NoModule, NoName
from catalog.explain.scene import Scene
from catalog.explain.suspects import Outcome, Suspect, conclude, is_public, widest_paths
from catalog.explain.ways_out import with_ways_out
from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS, OpKind
from catalog.model.ops.paths import module_key, parent, parts, short_name
from catalog.model.releases.presence import Presence
from catalog.query.ops import Op

_MEMBERS = MEMBER_KINDS | {OpKind.CONSTANT, OpKind.NAME, OpKind.TOMBSTONE}


def no_module(scene: Scene, symptom: NoModule) -> Conclusion:
    path = symptom.path
    ops = _providers(scene, path, module_key(path))
    if not ops:
        return scene.unowned(path)
    suspects = [_suspect(scene, op, module_key(path)) for op in ops]
    if not parent(path) and all(Outcome.RAISES not in s.outcomes.values() for s in suspects):
        return Doubt(Obstacle.NOT_INSTALLED, path, tuple(ops))
    return _conclude(scene, [_narrowed(scene, each) for each in suspects], path)


def no_name(scene: Scene, symptom: NoName) -> Conclusion:
    path = f"{symptom.module}.{symptom.name}"
    ops = _providers(scene, path, path)
    if not ops:
        return scene.unowned(path)
    return _conclude(scene, [_narrowed(scene, _suspect(scene, op)) for op in ops], path)


def no_member(scene: Scene, symptom: NoMember) -> Conclusion:
    name = ".".join(filter(None, [symptom.owner, symptom.name]))
    found = _owners(scene, symptom)
    if isinstance(found, Doubt):
        return found
    owners, named = found
    if not owners:
        return Doubt(Obstacle.NOT_RECORDED if symptom.owner else Obstacle.UNNAMED, name)
    members = [Op(owner.project, f"{owner.path}.{symptom.name}") for owner in owners]
    scene.view.expect_ops(members)
    suspects = [
        _member_suspect(scene, op, named=named, public=is_public(scene, owner))
        for owner, member in zip(owners, members, strict=True)
        for op in _added_by_others(scene, member) or [member]
    ]
    return _conclude(scene, suspects, name)


def _member_suspect(scene: Scene, op: Op, *, named: bool, public: bool) -> Suspect:
    """That a public class of this name once had the member is nearly as good as being named."""
    draft, outcomes, *_ = _suspect(scene, op)
    likely = public and bool(scene.ever_there([op]))
    return Suspect(draft._replace(assumed=not named), outcomes, named or likely, public)


def _conclude(scene: Scene, suspects: list[Suspect], name: str) -> Conclusion:
    found = conclude(scene, suspects, name)
    if not isinstance(found, Doubt):
        return [with_ways_out(scene, each) for each in found]
    unloaded = [each.draft for each in suspects if each.named and each.draft.to_import]
    if unloaded and found.obstacle not in (Obstacle.AMBIGUOUS, Obstacle.NOT_KNOWN):
        return [unloaded[0]._replace(cause=Lack.NOT_IMPORTED)]
    return found


def _providers(scene: Scene, path: str, key: str) -> list[Op]:
    """The project of the package, unless only another one ever put the name there."""
    own = [Op(project, key) for project in scene.owners(path)]
    others = _added_by_others(scene, own[0]) if own else []
    if not own:
        others = scene.ever_there([Op(project, key) for project in scene.projects.values()])
    return [Op(op.project, path) for op in others or own]


def _added_by_others(scene: Scene, op: Op) -> list[Op]:
    if scene.ever_there([op]):
        return []
    return scene.ever_there([Op(project, op.path) for project in scene.projects.values()])


def _suspect(scene: Scene, op: Op, key: str | None = None) -> Suspect:
    """`key` is given for an import of a module, which a function of its name does not satisfy."""
    own, owner = Op(op.project, key or op.path), Op(op.project, parent(op.path))
    scene.view.expect_ops([own, owner])
    above = scene.view.timeline(owner) if owner.path and not key else {}
    recorded = any(state.definition for state in above.values())
    outcomes = {}
    for version, state in scene.view.timeline(own).items():
        if state.definition:
            outcomes[version] = Outcome.WORKS
        elif state.removal or (recorded and above[version].presence is Presence.ABSENT):
            outcomes[version] = Outcome.FAILS_OTHERWISE
        elif state.presence is Presence.ABSENT:
            outcomes[version] = Outcome.RAISES
    return Suspect(Diagnosis(op, Lack.NAME, to_import=_to_import(scene, own)), outcomes)


def _to_import(scene: Scene, op: Op) -> str | None:
    """What has to be imported before the name can be reached through attributes."""
    found = [state.definition for state in scene.states(op) if state.definition]
    if found and op.project not in scene.owners(op.path):
        return op.project.name.replace("-", "_")
    is_module = found and found[-1].kind is OpKind.MODULE and found[-1].defined_at == op.path
    return op.path if is_module and "has no attribute" in scene.message[:1000] else None


def _narrowed(scene: Scene, suspect: Suspect) -> Suspect:
    """A release that gets past this name but lacks the next one in the line mends nothing."""
    needed = [Op(suspect.op.project, path) for path in _further_paths(scene, suspect.op.path)]
    for op in scene.ever_there(needed):
        works = {v for v, outcome in suspect.outcomes.items() if outcome is Outcome.WORKS}
        lacking = {v for v in works if scene.view.timeline(op)[v].presence is Presence.ABSENT}
        if lacking and lacking != works:
            needs = {**suspect.draft.also_needs, **dict.fromkeys(lacking, op.path)}
            if needs.keys() != works:
                suspect = suspect._replace(draft=suspect.draft._replace(also_needs=needs))
    return suspect


def _further_paths(scene: Scene, path: str) -> Iterator[str]:
    """`a.b.c` for an error about `a.b` in `import a.b.c`, `from a.b import c` or `a.b.c()`."""
    for frame, chains in scene.lines:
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


def _owners(scene: Scene, symptom: NoMember) -> tuple[list[Op], bool] | Doubt:
    """The classes that may be meant, and whether that is more than a likeness of names."""
    kind = short_name(symptom.owner)
    if symptom.owner == "NoneType" or hasattr(builtins, symptom.owner):
        return Doubt(Obstacle.UNRECOGNISED)
    written = _written_owner(scene, symptom.name)
    if written and (not kind or written[-1] == kind):
        found = scene.written(written) or ([] if kind else _holders(scene, written, symptom.name))
        if found:
            return found if isinstance(found, Doubt) else (found, scene.settles(found))
        kind = written[-1]
    if parent(symptom.owner):
        if not scene.owners(symptom.owner):
            return scene.unowned(symptom.owner)
        classes = _classes(scene, kind, parts(symptom.owner)[0])
        homes = [op for op in scene.named(kind, CLASS_KINDS) if op.path == symptom.owner]
        return [op for op in classes if any(_same(scene, op, h) for h in homes)] or classes, True
    base = _asked_last(scene, symptom.name)
    if isinstance(base, Doubt):
        return base
    in_sight = scene.in_sight(_classes(scene, kind) if kind else [])
    if base:
        derived = [] if isinstance(in_sight, Doubt) else _derived(scene, in_sight, base)
        return derived or base, bool(derived) or bool(
            scene.ever_there(_members(base, symptom.name))
        )
    if not isinstance(in_sight, Doubt) and any(is_public(scene, each) for each in in_sight):
        return in_sight, bool(scene.mentioned)
    found = scene.written(written) if written and scene.is_whole(written) else []
    if found and isinstance(found, list):
        return found, True
    alike = _with_both(scene, symptom) or in_sight
    return alike if isinstance(alike, Doubt) else (alike, False)


def _written_owner(scene: Scene, name: str) -> tuple[str, ...]:
    def has_it(chain: Chain) -> bool:
        return name in chain.names[1:]

    found = (chain for _, chains in scene.lines for chain in filter(has_it, chains))
    return next((chain.up_to(name)[:-1] for chain in found), ())


def _holders(scene: Scene, written: tuple[str, ...], name: str) -> list[Op]:
    """`mint` alone could be anything, but `mint.real` leads to one module."""
    if scene.named(written[-1], CLASS_KINDS):
        return []  # The shortest path to a class may be newer than the class.
    found = scene.written((*written, name))
    return [] if isinstance(found, Doubt) else [Op(op.project, parent(op.path)) for op in found]


def _classes(scene: Scene, name: str, package: str | None = None) -> list[Op]:
    found = scene.named(name, CLASS_KINDS)
    return widest_paths(scene, (op for op in found if package in (None, parts(op.path)[0])))


def _asked_last(scene: Scene, name: str) -> list[Op] | Doubt:
    """The class whose `__getattr__` raised the error: the object is one, or derives from one."""
    frame = scene.frames[-1] if scene.frames else None
    if frame is None or frame.function not in ("__getattr__", "__getattribute__"):
        return []
    modules = scene.modules_of(frame)
    if frame.installed_package and not modules:
        return scene.unowned(frame.installed_package)
    classes = [
        Op(op.project, parent(op.path))
        for op in (scene.named(frame.function, [OpKind.METHOD]) if modules else [])
        if Op(op.project, parent(parent(op.path))) in modules
    ]
    having = [Op(op.project, parent(op.path)) for op in scene.ever_there(_members(classes, name))]
    return _best_known_as(scene, having or classes)


def _best_known_as(scene: Scene, classes: list[Op]) -> list[Op]:
    found = (
        same
        for op in classes
        for same in _classes(scene, short_name(op.path))
        if _same(scene, op, same)
    )
    return list(dict.fromkeys(found))


def _with_both(scene: Scene, symptom: NoMember) -> list[Op]:
    """Python's suggestion is a member too, and two long names together give the class away."""
    if min(len(symptom.name), len(symptom.neighbour)) < 10:
        return []
    classes = [Op(op.project, parent(op.path)) for op in scene.named(symptom.name, _MEMBERS)]
    both = scene.ever_there(_members(classes, symptom.neighbour))
    return _best_known_as(scene, [Op(op.project, parent(op.path)) for op in both])


def _members(classes: list[Op], name: str) -> list[Op]:
    return [Op(op.project, f"{op.path}.{name}") for op in classes]


def _homes(scene: Scene, op: Op) -> set[str]:
    return {state.definition.defined_at for state in scene.states(op) if state.definition}


def _same(scene: Scene, one: Op, other: Op) -> bool:
    return not _homes(scene, one).isdisjoint(_homes(scene, other))


def _derived(scene: Scene, classes: list[Op], bases: list[Op]) -> list[Op]:
    """Public ones only: a user's `Net` is not some test's `Net`."""
    homes = {home for base in bases for home in _homes(scene, base)}
    return [
        op
        for op in classes
        if is_public(scene, op)
        and any(s.definition and homes.intersection(s.definition.mro) for s in scene.states(op))
    ]
