"""Finding what differs in how two definitions are called."""

from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import NamedTuple

from catalog.frameworks import CALL_METHODS
from catalog.model.changes.defaults import same_default_value, shown_defaults
from catalog.model.changes.difference import (
    BREAKING,
    MAY_BE_INHERITED,
    RISKY,
    SAFE,
    ChangeKind,
    Difference,
    Reason,
    Severity,
    Verdict,
)
from catalog.model.changes.pairing import Pairing, pair_overloads, pair_parameters
from catalog.model.changes.rules import aclnn, kernels, python, schemas, stubs
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole
from catalog.model.ops.spelling import covers_type, is_named_constant, same_type


class Rules(NamedTuple):
    """What counts as a change for one kind of op, and how much it matters."""

    judge: Callable[[Difference, Pairing], Verdict]
    same_default: Callable[[Parameter, Parameter], bool]
    same_type: Callable[[str, str], bool]


_PYTHON = Rules(python.judge, same_default_value, same_type)
_SCHEMAS = Rules(schemas.judge, schemas.same_default, schemas.same_type)
_RULES = {
    OpKind.SCHEMA: _SCHEMAS,
    OpKind.KERNEL: Rules(kernels.judge, kernels.same_default, kernels.same_type),
    OpKind.C_API: Rules(aclnn.judge, same_default_value, aclnn.same_type),
}
_ONLY_FORWARDS = RISKY._replace(reason=Reason.ONLY_FORWARDS)
_ONLY_PROSE = RISKY._replace(reason=Reason.ONLY_PROSE)


def compare_signatures(old: Definition, new: Definition) -> list[Difference]:
    if (old.kind is OpKind.PROPERTY) != (new.kind is OpKind.PROPERTY):
        return []  # The change of kind says it all.
    roles = [(role, role) for role in SignatureRole]
    if old.first_role is not new.first_role:
        # A function became a class or the reverse: `path(...)` is what callers wrote.
        roles = [(old.first_role, new.first_role)]
    rules = _RULES.get(new.kind) or _RULES.get(old.kind, _PYTHON)
    differences: list[Difference] = []
    for old_role, new_role in roles:
        before, after = old.overloads(old_role), new.overloads(new_role)
        if before and after is None and old_role is new_role:
            differences += _deleted_methods(old, new, new_role)
        if before is None or after is None or before == after:
            continue
        found = _compare_overloads(before, after, rules)
        if rules is _PYTHON and _forwards(after):
            found = map(_behind_forwarding, found)
        if any(each.documented for each in (*before, *after)):
            prose = rules is _PYTHON and (_is_prose(old, before) or _is_prose(new, after))
            if new.kind is OpKind.C_API:
                found = filterfalse(aclnn.is_a_slip, found)
            found = (_as_documented(each, prose) for each in found)
        elif (new.file or "").endswith(".py"):
            found = map(_as_annotation, found)
        differences += (
            each
            for each in found
            if each.kind is not ChangeKind.PARAMETER_DEPRECATED or old.deprecated is not None
        )
    return _join_moves_between_roles(differences) if differences else differences


def _deleted_methods(old: Definition, new: Definition, role: SignatureRole) -> list[Difference]:
    """Return the loss of a class's own method for a role, which a foreign base may fill."""
    names = CALL_METHODS if role is SignatureRole.CALL else ("__init__", "__new__")
    is_foreign = any(base not in new.mro for base in new.bases or ()) or (new.open and new.mro)
    if not is_foreign or any(name in new.names for name in names):
        return []
    kind = ChangeKind.OVERLOAD_REMOVED
    text = ", ".join(each.text for each in old.overloads(role) or ())
    own = [name for name in names if name in old.names]
    return [Difference(kind, name, text, None, MAY_BE_INHERITED, role) for name in own[:1]]


def _is_prose(definition: Definition, overloads: Sequence[Signature]) -> bool:
    """From a docstring, which can be corrected while the code stays as it is."""
    in_stub = (definition.file or "").endswith(".pyi")
    return not in_stub and any(each.documented and not each.declared for each in overloads)


def _as_documented(found: Difference, prose: bool) -> Difference:
    if found.kind is ChangeKind.PARAMETER_DEPRECATED:
        return found
    if prose and found.verdict.severity is Severity.BREAKING:
        found = found._replace(verdict=_ONLY_PROSE)
    return found._replace(inferred=True, documented=True)


def _behind_forwarding(found: Difference) -> Difference:
    breaking = found.verdict.severity is Severity.BREAKING
    return found._replace(verdict=_ONLY_FORWARDS) if breaking else found


def _as_annotation(found: Difference) -> Difference:
    """Python source has one body for all its overloads, so their types select nothing."""
    only_types = found.kind is ChangeKind.OVERLOAD_REMOVED and found.verdict is RISKY
    return found._replace(verdict=SAFE) if only_types else found


def _compare_overloads(
    old: Sequence[Signature], new: Sequence[Signature], rules: Rules
) -> Iterator[Difference]:
    if len(old) != len(new) and old and new and (_forwards(old) or _forwards(new)):
        return
    pairs, removed, added = pair_overloads(old, new)
    for before, after in pairs:
        pairing = pair_parameters(before, after)
        siblings = [each for each in new if each != after] if rules is _PYTHON else []
        for found in _compare_pair(pairing, rules):
            yield found._replace(
                role=after.role,
                owner=_shared_owner(before, after),
                verdict=python.judge(found, pairing, siblings)
                if siblings
                else rules.judge(found, pairing),
            )
    for lost in removed:
        verdict = python.judge_lost_overload(lost, new)
        if verdict is RISKY and lost.documented and stubs.loses_a_type(lost, old, new):
            verdict = BREAKING._replace(reason=Reason.TYPES_REFUSED)
        text = _overload_text(lost, [*old, *new])
        yield Difference(
            ChangeKind.OVERLOAD_REMOVED, None, text, None, verdict, lost.role, overload=lost
        )
    for gained in added:
        text = _overload_text(gained, [*old, *new])
        yield Difference(ChangeKind.OVERLOAD_ADDED, after=text, role=gained.role)


def _forwards(overloads: Sequence[Signature]) -> bool:
    """A bare `(*args, **kwargs)` says nothing about the overloads that it stands for."""
    return [[each.variadic for each in one.parameters] for one in overloads] == [[True, True]]


def _overload_text(overload: Signature, everyone: Sequence[Signature]) -> str:
    """With types only where they are what tells it from another."""
    alike = any(other != overload and other.text == overload.text for other in everyone)
    return overload.written(typed=alike)


def _shared_owner(before: Signature, after: Signature) -> str | None:
    was, now = before.inherited_from, after.inherited_from
    return now if was and now and short_name(was) == short_name(now) else None


def _compare_pair(pairing: Pairing, rules: Rules) -> Iterator[Difference]:
    old, new = pairing.old, pairing.new
    for lost in pairing.removed:
        yield Difference(ChangeKind.PARAMETER_REMOVED, lost.name, lost.text, old_parameter=lost)
    # In Python only the positional parameters have a place; elsewhere they all do.
    reordered = pairing.reordered(attrgetter("positional") if rules is _PYTHON else lambda _: True)
    for before, after in pairing.successor.items():
        found = [] if before == after else list(_compare_parameter(before, after, rules))
        if before in reordered:
            places = pairing.old_places[before] + 1, pairing.new_places[after] + 1
            found.append((ChangeKind.PARAMETER_MOVED, str(places[0]), str(places[1])))
        for kind, was, now in found:
            yield Difference(
                kind,
                after.name,
                was,
                now,
                inferred=_is_judgement(kind, before, after),
                notice=after.deprecation if kind is ChangeKind.PARAMETER_DEPRECATED else None,
                old_parameter=before,
                new_parameter=after,
            )
    for name, alias in pairing.aliases.items():
        if alias.deprecation:
            yield Difference(ChangeKind.PARAMETER_DEPRECATED, name, notice=alias.deprecation)
    for gained in pairing.added:
        yield Difference(
            ChangeKind.PARAMETER_ADDED, gained.name, after=gained.text, new_parameter=gained
        )
    if not _same_type(old.returns, new.returns, rules):
        yield Difference(ChangeKind.RETURNS_CHANGED, None, old.returns, new.returns)


def _compare_parameter(
    before: Parameter, after: Parameter, rules: Rules
) -> Iterator[tuple[ChangeKind, str | None, str | None]]:
    # No caller can write the name of `**kwargs`, and it says nothing of what goes there.
    renamed = before.name != after.name and after.kind is not ParameterKind.VAR_KEYWORD
    if renamed and (before.keyword or covers_type(after.type, before.type)):
        yield ChangeKind.PARAMETER_RENAMED, before.name, after.name
    if before.kind is not after.kind:
        yield ChangeKind.PARAMETER_KIND_CHANGED, before.kind.value, after.kind.value
    if not (rules.same_default(before, after) or before.variadic or after.variadic):
        yield ChangeKind.DEFAULT_CHANGED, *shown_defaults(before, after)
    if after.deprecation and not before.deprecation:
        yield ChangeKind.PARAMETER_DEPRECATED, None, None
    types = before.type, after.type
    if before.mutated != after.mutated:
        yield ChangeKind.MUTATION_CHANGED, str(before.mutated).lower(), str(after.mutated).lower()
        if rules is _SCHEMAS:
            types = schemas.without_mutation(before.type), schemas.without_mutation(after.type)
    if not _same_type(*types, rules):
        yield ChangeKind.TYPE_CHANGED, before.type, after.type


def _same_type(old: str | None, new: str | None, rules: Rules) -> bool:
    return old == new or old is None or new is None or rules.same_type(old, new)


def _is_judgement(kind: ChangeKind, before: Parameter, after: Parameter) -> bool:
    if kind is ChangeKind.DEFAULT_CHANGED and before.default and after.default:
        unknown = [is_named_constant(p.default) and not p.default_value for p in (before, after)]
        return unknown[0] != unknown[1]
    return kind is ChangeKind.PARAMETER_RENAMED


def _join_moves_between_roles(differences: list[Difference]) -> list[Difference]:
    """An argument that left the constructor for the call, or the reverse, is one change."""
    gained = {(d.subject, d.role): d for d in differences if d.kind is ChangeKind.PARAMETER_ADDED}
    joined, absorbed = [], []
    for found in differences:
        other = SignatureRole.CALL if found.role is SignatureRole.INIT else SignatureRole.INIT
        arrival = gained.get((found.subject, other))
        if found.kind is ChangeKind.PARAMETER_REMOVED and arrival:
            absorbed.append(arrival)
            found = found._replace(
                kind=ChangeKind.PARAMETER_MOVED,
                role=other,
                from_role=found.role,
                after=arrival.after,
                new_parameter=arrival.new_parameter,
                inferred=True,
            )
        joined.append(found)
    return [found for found in joined if found not in absorbed]
