"""Which op an error about a call is about. `full()` alone fits several, in several projects."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.compat.reference import Arguments
from catalog.explain.candidates import is_public, widest_paths
from catalog.explain.context import Context
from catalog.explain.diagnosis import Doubt, Obstacle
from catalog.explain.reading.source import Chain
from catalog.explain.reading.symptoms import BadCall, GivenTwice, UnexpectedKeyword
from catalog.frameworks import CALL_METHODS, PACKAGES, framework_of
from catalog.model.ops.definition import CLASS_KINDS, OpKind
from catalog.model.ops.paths import parent, short_name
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


def callees(context: Context, symptom: BadCall) -> Callees | Doubt:
    *qualifier, name = symptom.callee.split(".")
    if "<locals>" in qualifier or name.startswith("<"):
        return Doubt(Obstacle.NOT_RECORDED, symptom.callee)
    if not name or name in _CLASS_PARTS:
        return _of_class(context, symptom, "".join(qualifier[-1:]), _CLASS_PARTS.get(name))
    if qualifier and context.owners(symptom.callee):
        chain = _call_of(context, name)
        whole = context.written(chain.names) if chain and context.is_whole(chain.names) else []
        found = whole or context.written((*qualifier, name))
        if found and isinstance(found, list):
            return Callees(found, True, written=chain.calls[0] if chain else None)
    if qualifier:
        return _method(context, qualifier[-1], name)
    return _function(context, name, symptom.compiled)


def forwarders(context: Context, keyword: str) -> list[Op]:
    """The projects' functions that were given the keyword and were running when it was refused."""
    running = {frame.function: frame for frame, _ in context.lines}
    found: list[Op] = []
    for chain in (each for _, chains in context.lines for each in chains if each.calls):
        name = chain.names[-1]
        if name in running and keyword in chain.calls[0].call.keywords:
            around = [
                Op(op.project, f"{op.path}.{name}") for op in context.modules_of(running[name])
            ]
            written = context.written(chain.names) if around else []
            found += written if written and isinstance(written, list) else around
    return context.ever_there(found)


def is_called_from_within(context: Context, symptom: BadCall, op: Op) -> bool:
    """Return whether the op's own project wrote the arguments. A release agrees with itself."""
    frame = next((each for each, _ in context.lines if not each.forwards), None)
    if symptom.compiled or not (frame and frame.source and frame.installed_package):
        return False
    if all(each.project is not op.project for each in context.modules_of(frame)):
        return False
    if not isinstance(symptom.fault, UnexpectedKeyword):
        return "*" not in frame.source
    keyword = symptom.fault.name
    giving = [
        each
        for each, chains in context.lines
        if any(keyword in call.call.keywords for chain in chains for call in chain.calls)
    ]
    return giving == [frame] or not (giving or "**" in frame.source)


def _calls(context: Context) -> Iterator[Chain]:
    """Those of the innermost line that does more than pass its arguments on."""
    for frame, chains in context.lines:
        if not (frame.forwards or frame.file.endswith("inspect.py") or context.modules_of(frame)):
            yield from (chain for chain in chains if chain.calls)
            return


def _call_of(context: Context, name: str) -> Chain | None:
    """Return the innermost line's call of that name, unless it has several that differ."""
    for _, chains in context.lines:
        if found := [each for each in chains if each.calls and each.names[-1] == name]:
            return found[0] if len(set(found)) == 1 else None
    return None


def _function(context: Context, name: str, compiled: bool) -> Callees | Doubt:
    """Find a callee that is named alone, as compiled methods are, and all before Python 3.10."""
    chain = _call_of(context, name)
    written = chain.calls[0] if chain else None
    if chain and (found := context.written(chain.names)):
        if isinstance(found, Doubt):
            return found
        return Callees(found, context.settles(found), written=written)
    if context.frames and context.frames[-1].function == name:
        around = [
            Op(op.project, f"{op.path}.{name}") for op in context.modules_of(context.frames[-1])
        ]
        if there := context.ever_there(around):
            return Callees(there, True, written=written)
    if f"def {name}(" in context.paste.flat and not context.mentioned:
        return Doubt(Obstacle.NOT_RECORDED, name)
    on_something = chain is not None and len(chain.names) > 1
    ops = [] if chain and not on_something else _methods(context, name)
    # `utils.load(...)` is more likely the user's own than a framework's under another name.
    if not on_something or (not ops and ("_" in name.strip("_") or name[0].isupper())):
        ops = [*context.named(name, _FUNCTIONS), *ops]
    # People write `torch.full(...)`, and do not import a plain word from a framework's top.
    if chain and not on_something and name.isalpha() and name.islower() and not context.mentioned:
        at_the_top = {op.project for op in ops if parent(op.path) in PACKAGES}
        ops = [op for op in ops if op.project not in at_the_top]
        if at_the_top and not ops:
            return Doubt(Obstacle.UNNAMED, name)
    return _likely(context, ops, name, compiled, None, written)


def _methods(context: Context, name: str) -> list[Op]:
    found = context.named(name, [OpKind.METHOD])
    return [*found, *_of_tensors(context, found, name)]


def _of_tensors(context: Context, methods: list[Op], name: str) -> list[Op]:
    """Return the tensors' method of that name, whose private base changes between releases."""
    tensors = {(op.project, framework_of(op.path).tensor) for op in methods}
    return context.ever_there([Op(p, ".".join((*tensor, name))) for p, tensor in tensors if tensor])


def _method(context: Context, owner: str, name: str) -> Callees | Doubt:
    classes = context.named(owner, CLASS_KINDS)
    ops = context.ever_there([Op(op.project, f"{op.path}.{name}") for op in classes])
    homes = {home for op in ops for home in context.homes(op)}
    ops += [op for op in _of_tensors(context, ops, name) if homes & context.homes(op)]
    chain = _call_of(context, name)
    # Through its class, a method is given `self` too.
    bound = chain and chain.names[-2:-1] != (owner,)
    written = chain.calls[0] if chain and bound else None
    return _likely(context, ops, f"{owner}.{name}", False, None, written)


def _of_class(
    context: Context, symptom: BadCall, owner: str, role: SignatureRole | None
) -> Callees | Doubt:
    """Find the class meant by `Linear.__init__`, by `__init__` alone, or by no name at all."""
    found: list[Callees] = []
    for chain in _calls(context):
        place = 1 if role is SignatureRole.CALL else len(chain.calls) - 1 if role is None else 0
        written = chain.calls[place] if place < len(chain.calls) else None
        about_owner = chain.names[-1] == owner
        if not about_owner and not (written and _may_have_caused(written, symptom)):
            continue
        ops = context.written(chain.names)
        if isinstance(ops, Doubt):
            if about_owner or not owner:
                return ops
            continue
        named = context.settles(ops)
        if not ops and chain.names[-1][:1].isupper() and len(chain.names) < 3:
            likely = context.likely(
                widest_paths(context, context.named(chain.names[-1], CLASS_KINDS))
            )
            ops = [] if isinstance(likely, Doubt) else likely
        ops = [op for op in ops if _has_part(context, op, owner, role)]
        if ops:
            own_role = role or (SignatureRole.CALL if place else None)
            found.append(Callees(ops, named, own_role, written))
    if len(found) == 1 or (found and owner and len({tuple(each.ops) for each in found}) == 1):
        return found[0] if len(found) == 1 else found[0]._replace(written=None)
    if not owner:
        return Doubt(Obstacle.UNNAMED, symptom.callee)
    call = _call_of(context, owner)
    if call and len(call.names) > 2 and not context.written(call.names):
        return Doubt(Obstacle.NOT_RECORDED, ".".join(call.names))
    return _likely(context, context.named(owner, CLASS_KINDS), owner, False, role, None)


def _may_have_caused(written: Arguments, symptom: BadCall) -> bool:
    if isinstance(symptom.fault, UnexpectedKeyword | GivenTwice):
        return written.more_keywords or symptom.fault.name in written.call.keywords
    return True


def _has_part(context: Context, op: Op, owner: str, role: SignatureRole | None) -> bool:
    """Whether calling it runs that class's method, in some release."""
    for found in context.definitions(op):
        if role is not None and found.kind not in CLASS_KINDS:
            continue
        inherited = (each.inherited_from for each in found.signatures or () if each.role is role)
        sources = [op.path, found.defined_at, *filter(None, inherited)]
        unknown = found.mro if role and not found.overloads(role) else ()
        if not owner or owner in map(short_name, [*sources, *unknown]):
            return True
    return False


def _likely(
    context: Context,
    ops: list[Op],
    name: str,
    compiled: bool,
    role: SignatureRole | None,
    written: Arguments | None,
) -> Callees | Doubt:
    found = context.likely(ops) if ops else []
    if isinstance(found, Doubt):
        return found
    found = widest_paths(context, found)
    if compiled:
        found = [op for op in found if _is_compiled(context, op)]
    if not found:
        return Doubt(Obstacle.UNNAMED if ops else Obstacle.NOT_RECORDED, name)
    named = bool(context.mentioned) and any(is_public(context, op) for op in found)
    return Callees(found, named, role, written)


def _is_compiled(context: Context, op: Op) -> bool:
    overloads = (each.signatures for each in context.definitions(op))
    return any(not some or any(each.documented for each in some) for some in overloads)
