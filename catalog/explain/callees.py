"""Which op an error about a call is about. `full()` alone fits several, in several projects."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.explain.diagnosis import Doubt, Obstacle
from catalog.explain.reading.source import Arguments, Chain
from catalog.explain.reading.symptoms import BadCall, GivenTwice, UnexpectedKeyword
from catalog.explain.scene import Scene
from catalog.explain.suspects import is_public, widest_paths
from catalog.frameworks import CALL_METHODS
from catalog.model.ops.definition import CLASS_KINDS, OpKind
from catalog.model.ops.paths import parts, short_name
from catalog.model.ops.signature import SignatureRole
from catalog.query.ops import Op

# Python names these in its error, but they are part of their class.
_CLASS_PARTS = {
    **dict.fromkeys(("__init__", "__new__"), SignatureRole.INIT),
    **dict.fromkeys(CALL_METHODS, SignatureRole.CALL),
}
_FUNCTIONS = frozenset({OpKind.FUNCTION, OpKind.INSTANCE, *CLASS_KINDS})


class Callees(NamedTuple):
    ops: list[Op]
    named: bool
    """The paste leaves no doubt that one of these is meant."""
    role: SignatureRole | None = None
    """None for the one that `path(...)` invokes."""
    written: Arguments | None = None


def callees(scene: Scene, symptom: BadCall) -> Callees | Doubt:
    *qualifier, name = symptom.callee.split(".")
    if "<locals>" in qualifier or name.startswith("<"):
        return Doubt(Obstacle.NOT_RECORDED, symptom.callee)
    if not name or name in _CLASS_PARTS:
        return _of_class(scene, symptom, "".join(qualifier[-1:]), _CLASS_PARTS.get(name))
    if qualifier and scene.owners(symptom.callee):
        chain = _call_of(scene, name)
        whole = scene.written(chain.names) if chain and scene.is_whole(chain.names) else []
        found = whole or scene.written((*qualifier, name))
        if found and isinstance(found, list):
            return Callees(found, True, written=chain.calls[0] if chain else None)
    if qualifier:
        return _method(scene, qualifier[-1], name)
    return _function(scene, name, symptom.compiled)


def forwarders(scene: Scene, keyword: str) -> list[Op]:
    """The projects' functions that were given the keyword and were running when it was refused."""
    running = {frame.function: frame for frame, _ in scene.lines}
    found: list[Op] = []
    for chain in (each for _, chains in scene.lines for each in chains if each.calls):
        name = chain.names[-1]
        if name in running and keyword in chain.calls[0].call.keywords:
            around = [Op(op.project, f"{op.path}.{name}") for op in scene.modules_of(running[name])]
            written = scene.written(chain.names) if around else []
            found += written if written and isinstance(written, list) else around
    return scene.ever_there(found)


def _calls(scene: Scene) -> Iterator[Chain]:
    """Those of the innermost line that does more than pass its arguments on."""
    for frame, chains in scene.lines:
        if not (frame.forwards or frame.file.endswith("inspect.py") or scene.modules_of(frame)):
            yield from (chain for chain in chains if chain.calls)
            return


def _call_of(scene: Scene, name: str) -> Chain | None:
    """From the innermost line that has one; none if that line has several that differ."""
    for _, chains in scene.lines:
        if found := [each for each in chains if each.calls and each.names[-1] == name]:
            return found[0] if len(set(found)) == 1 else None
    return None


def _function(scene: Scene, name: str, compiled: bool) -> Callees | Doubt:
    """A compiled method is named alone too, and before Python 3.10 so is any method."""
    chain = _call_of(scene, name)
    written = chain.calls[0] if chain else None
    if chain and (found := scene.written(chain.names)):
        if isinstance(found, Doubt):
            return found
        return Callees(found, scene.settles(found), written=written)
    if scene.frames and scene.frames[-1].function == name:
        around = [Op(op.project, f"{op.path}.{name}") for op in scene.modules_of(scene.frames[-1])]
        if there := scene.ever_there(around):
            return Callees(there, True, written=written)
    if f"def {name}(" in scene.paste.flat and not scene.mentioned:
        return Doubt(Obstacle.NOT_RECORDED, name)
    on_something = chain is not None and len(chain.names) > 1
    ops = [] if chain and not on_something else _methods(scene, name)
    # `utils.load(...)` is more likely the user's own than a framework's under another name.
    if not on_something or (not ops and ("_" in name.strip("_") or name[0].isupper())):
        ops = [*scene.named(name, _FUNCTIONS), *ops]
    # People write `torch.full(...)`, and do not import a plain word from the top of a package.
    if chain and not on_something and name.isalpha() and name.islower() and not scene.mentioned:
        at_the_top = {op.project for op in ops if len(parts(op.path)) == 2}
        ops = [op for op in ops if op.project not in at_the_top]
        if at_the_top and not ops:
            return Doubt(Obstacle.UNNAMED, name)
    return _in_sight(scene, ops, name, compiled, None, written)


def _methods(scene: Scene, name: str) -> list[Op]:
    found = scene.named(name, [OpKind.METHOD])
    return [*found, *_of_tensors(scene, found, name)]


def _of_tensors(scene: Scene, methods: list[Op], name: str) -> list[Op]:
    """A tensor's methods are stored under a private base, whose name changes between releases."""
    packages = {(op.project, parts(op.path)[0]) for op in methods}
    return scene.ever_there([Op(project, f"{each}.Tensor.{name}") for project, each in packages])


def _method(scene: Scene, owner: str, name: str) -> Callees | Doubt:
    classes = scene.named(owner, CLASS_KINDS)
    ops = scene.ever_there([Op(op.project, f"{op.path}.{name}") for op in classes])
    if owner.endswith("TensorBase"):
        ops += _of_tensors(scene, ops, name)
    chain = _call_of(scene, name)
    # Through its class, a method is given `self` too.
    bound = chain and chain.names[-2:-1] != (owner,)
    written = chain.calls[0] if chain and bound else None
    return _in_sight(scene, ops, f"{owner}.{name}", False, None, written)


def _of_class(
    scene: Scene, symptom: BadCall, owner: str, role: SignatureRole | None
) -> Callees | Doubt:
    """`Linear.__init__`; before Python 3.10 only `__init__`; from a decorator, nothing."""
    found: list[Callees] = []
    for chain in _calls(scene):
        place = 1 if role is SignatureRole.CALL else len(chain.calls) - 1 if role is None else 0
        written = chain.calls[place] if place < len(chain.calls) else None
        about_owner = chain.names[-1] == owner
        if not about_owner and not (written and _may_have_caused(written, symptom)):
            continue
        ops = scene.written(chain.names)
        if isinstance(ops, Doubt):
            if about_owner or not owner:
                return ops
            continue
        named = scene.settles(ops)
        if not ops and chain.names[-1][:1].isupper() and len(chain.names) < 3:
            sighted = scene.in_sight(widest_paths(scene, scene.named(chain.names[-1], CLASS_KINDS)))
            ops = [] if isinstance(sighted, Doubt) else sighted
        ops = [op for op in ops if _has_part(scene, op, owner, role)]
        if ops:
            own_role = role or (SignatureRole.CALL if place else None)
            found.append(Callees(ops, named, own_role, written))
    if len(found) == 1 or (found and owner and len({tuple(each.ops) for each in found}) == 1):
        return found[0] if len(found) == 1 else found[0]._replace(written=None)
    if not owner:
        return Doubt(Obstacle.UNNAMED, symptom.callee)
    call = _call_of(scene, owner)
    if call and len(call.names) > 2 and not scene.written(call.names):
        return Doubt(Obstacle.NOT_RECORDED, ".".join(call.names))
    return _in_sight(scene, scene.named(owner, CLASS_KINDS), owner, False, role, None)


def _may_have_caused(written: Arguments, symptom: BadCall) -> bool:
    if isinstance(symptom.fault, UnexpectedKeyword | GivenTwice):
        return written.more_keywords or symptom.fault.name in written.call.keywords
    return True


def _has_part(scene: Scene, op: Op, owner: str, role: SignatureRole | None) -> bool:
    """Whether calling it runs that class's method, in some release."""
    for found in filter(None, (state.definition for state in scene.states(op))):
        if role is not None and found.kind not in CLASS_KINDS:
            continue
        inherited = (each.inherited_from for each in found.signatures or () if each.role is role)
        sources = [op.path, found.defined_at, *filter(None, inherited)]
        unknown = found.mro if role and not found.overloads(role) else ()
        if not owner or owner in map(short_name, [*sources, *unknown]):
            return True
    return False


def _in_sight(
    scene: Scene,
    ops: list[Op],
    name: str,
    compiled: bool,
    role: SignatureRole | None,
    written: Arguments | None,
) -> Callees | Doubt:
    found = scene.in_sight(ops) if ops else []
    if isinstance(found, Doubt):
        return found
    found = widest_paths(scene, found)
    if compiled:
        found = [op for op in found if _is_compiled(scene, op)]
    if not found:
        return Doubt(Obstacle.UNNAMED if ops else Obstacle.NOT_RECORDED, name)
    named = bool(scene.mentioned) and any(is_public(scene, op) for op in found)
    return Callees(found, named, role, written)


def _is_compiled(scene: Scene, op: Op) -> bool:
    definitions = filter(None, (state.definition for state in scene.states(op)))
    return any(
        not found.signatures or any(each.documented for each in found.signatures)
        for found in definitions
    )
