"""Finding what differs in how two definitions are called."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from catalog.model.changes.difference import ChangeKind, Difference
from catalog.model.changes.pairing import Pairing, pair_overloads, pair_parameters
from catalog.model.changes.rules import python as python_rules
from catalog.model.changes.rules import schemas as schema_rules
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import Parameter, Signature, SignatureRole
from catalog.model.ops.spelling import is_named_constant, same_default, same_type


def compare_signatures(old: Definition, new: Definition) -> list[Difference]:
    if (old.kind is OpKind.PROPERTY) != (new.kind is OpKind.PROPERTY):
        return []  # The change of kind says it all.
    roles = [(role, role) for role in SignatureRole]
    if old.first_role is not new.first_role:
        # A function became a class or the reverse: `path(...)` is what callers wrote.
        roles = [(old.first_role, new.first_role)]
    schema = OpKind.SCHEMA in (old.kind, new.kind)
    differences: list[Difference] = []
    for old_role, new_role in roles:
        before, after = old.overloads(old_role), new.overloads(new_role)
        if before is not None and after is not None and before != after:
            found = _compare_overloads(before, after, schema)
            if any(each.documented for each in (*before, *after)):
                found = (each._replace(inferred=True, documented=True) for each in found)
            differences += found
    return _join_moves_between_roles(differences)


def _compare_overloads(
    old: Sequence[Signature], new: Sequence[Signature], schema: bool
) -> Iterator[Difference]:
    if len(old) != len(new) and old and new and (_forwards(old) or _forwards(new)):
        return
    pairs, removed, added = pair_overloads(old, new)
    for before, after in pairs:
        pairing = pair_parameters(before, after)
        siblings = [each for each in new if each != after]
        for found in _compare_pair(pairing, schema):
            yield found._replace(
                role=after.role,
                owner=_shared_owner(before, after),
                verdict=schema_rules.judge(found, pairing)
                if schema
                else python_rules.judge(found, pairing, siblings),
            )
    for lost in removed:
        verdict = python_rules.judge_lost_overload(lost, new)
        text = _overload_text(lost, [*old, *new])
        yield Difference(ChangeKind.OVERLOAD_REMOVED, None, text, None, verdict, lost.role)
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


def _compare_pair(pairing: Pairing, schema: bool) -> Iterator[Difference]:
    old, new = pairing.old, pairing.new
    for lost in pairing.removed:
        yield Difference(ChangeKind.PARAMETER_REMOVED, lost.name, lost.text, old_parameter=lost)
    # A schema's arguments all have a place; in Python only the positional ones do.
    reordered = pairing.reordered((lambda _: True) if schema else attrgetter("positional"))
    for before, after in pairing.successor.items():
        found = list(_compare_parameter(before, after, schema))
        if before in reordered:
            places = old.parameters.index(before) + 1, new.parameters.index(after) + 1
            found.append((ChangeKind.PARAMETER_MOVED, str(places[0]), str(places[1])))
        for kind, was, now in found:
            yield Difference(
                kind,
                after.name,
                was,
                now,
                inferred=_is_judgement(kind, was, now),
                old_parameter=before,
                new_parameter=after,
            )
    for gained in pairing.added:
        yield Difference(
            ChangeKind.PARAMETER_ADDED, gained.name, after=gained.text, new_parameter=gained
        )
    if not _same_type(old.returns, new.returns, schema):
        yield Difference(ChangeKind.RETURNS_CHANGED, None, old.returns, new.returns)


def _compare_parameter(
    before: Parameter, after: Parameter, schema: bool
) -> Iterator[tuple[ChangeKind, str | None, str | None]]:
    if before.name != after.name:
        yield ChangeKind.PARAMETER_RENAMED, before.name, after.name
    if before.kind is not after.kind:
        yield ChangeKind.PARAMETER_KIND_CHANGED, before.kind.value, after.kind.value
    if not same_default(before.default, after.default) and not (before.variadic or after.variadic):
        yield ChangeKind.DEFAULT_CHANGED, before.default, after.default
    types = before.type, after.type
    if before.mutated != after.mutated:
        yield ChangeKind.MUTATION_CHANGED, str(before.mutated).lower(), str(after.mutated).lower()
        if schema:
            types = (
                schema_rules.without_mutation(before.type),
                schema_rules.without_mutation(after.type),
            )
    if not _same_type(*types, schema):
        yield ChangeKind.TYPE_CHANGED, before.type, after.type


def _same_type(old: str | None, new: str | None, schema: bool) -> bool:
    return old == new or old is None or new is None if schema else same_type(old, new)


def _is_judgement(kind: ChangeKind, before: str | None, after: str | None) -> bool:
    if kind is ChangeKind.DEFAULT_CHANGED and before and after:
        return is_named_constant(before) != is_named_constant(after)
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
