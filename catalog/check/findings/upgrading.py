"""What an upgrade changes for a use that still runs."""

from collections.abc import Iterator

from catalog.check.findings.causes import path_of
from catalog.check.report import Changed, Explanation, MovedArgument, Problem
from catalog.compat.calls import bindings, names_inputs_only, role_of
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import definition_of
from catalog.compat.reference import Reference
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.changes.pairing import pair_parameters
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature

Landings = list[tuple[Signature, list[Parameter]]]
Hazard = tuple[Severity, Changed | MovedArgument]


def hazards(
    compat: Compatibility, ref: Reference, old: Release, new: Release
) -> Iterator[Explanation]:
    before, after = _definition(compat, ref, old), _definition(compat, ref, new)
    if before is None or after is None or ref.override or ref.heir:
        return
    # Which overload of a packet runs depends on types, which are not known.
    if after.kind is OpKind.SCHEMA and before.defined_at != after.defined_at:
        return
    path = path_of(ref, after)
    line = [new.version, *compat.project.lineage.ancestors(new.version)]
    steps = line[: line.index(old.version)] if old.version in line else []
    for key, (severity, cause) in _differences(ref, before, after).items():
        since = None
        for version in steps:
            between = _definition(compat, ref, compat.project.releases[version])
            if between and key in _differences(ref, before, between):
                since = version
        problem = Problem.CHANGED if isinstance(cause, Changed) else Problem.ARGUMENT_MOVED
        yield Explanation(severity, problem, path, cause, since)


def _definition(compat: Compatibility, ref: Reference, release: Release) -> Definition | None:
    return definition_of(compat.outcome(ref, release))


def _differences(ref: Reference, before: Definition, after: Definition) -> dict[object, Hazard]:
    """Return the hazards, each keyed by what makes it the same one on another release."""
    old, new = _landings(ref, before), _landings(ref, after)
    found: dict[object, Hazard] = {
        (each.kind, each.subject, each.before, each.after): (Severity.RISKY, Changed(each, after))
        for each in compare_definitions(before, after)
        if _touches(each, ref, after, old) and not _is_as_before(each, old, new)
    }
    moves = [
        _moved_argument(was, now)
        for was in old
        for now in new
        if not (names_inputs_only(before, was[0]) or names_inputs_only(after, now[0]))
    ]
    if moves and all(moves) and (move := moves[0]):
        found[move] = move
    return found


def _landings(ref: Reference, definition: Definition) -> Landings:
    """Return where each overload puts the arguments, unless unpacked ones hide their places."""
    if ref.arguments is None or ref.arguments.more_positional:
        return []
    return [(each, found) for each, found in bindings(ref, definition) if isinstance(found, list)]


def _moved_argument(
    was: tuple[Signature, list[Parameter]], now: tuple[Signature, list[Parameter]]
) -> Hazard | None:
    successor = pair_parameters(was[0], now[0]).successor
    for number, (old, new) in enumerate(zip(was[1], now[1], strict=False), 1):
        if old.variadic or new.variadic or successor.get(old) == new or old.name == new.name:
            continue
        # Unless one of the two is elsewhere in the other signature, it may be a mere rename.
        certain = old in successor or new in successor.values()
        if certain or ParameterKind.POSITIONAL_ONLY not in (old.kind, new.kind):
            severity = Severity.BREAKING if certain else Severity.RISKY
            return severity, MovedArgument(number, old.name, new.name)
    return None


def _touches(change: Difference, ref: Reference, definition: Definition, old: Landings) -> bool:
    # Losing a platform breaks only those who run on it.
    risky = change.verdict.severity is Severity.RISKY or change.kind is ChangeKind.TARGET_REMOVED
    if not risky or change.kind.endswith("DEPRECATED"):  # those have findings of their own
        return False
    if change.kind is ChangeKind.ATTRIBUTE_CHANGED and change.subject == "bases":
        return False  # a member that is lost with a base breaks where it is used
    if change.role is None:
        return not ref.is_instance  # said once, where the instance is built
    if ref.arguments is None or change.role is not role_of(ref, definition):
        return False
    if change.kind is ChangeKind.DEFAULT_CHANGED and old:
        parameter = change.old_parameter
        return any(parameter in each.parameters and parameter not in given for each, given in old)
    if change.kind is ChangeKind.DEFAULT_CHANGED:
        return change.subject not in ref.arguments.call.keywords
    if change.kind is ChangeKind.OVERLOAD_REMOVED:
        # While another overload takes the call as before, nothing says that it used this one.
        return bool(old) and all(change.before in (s.text, s.written(typed=True)) for s, _ in old)
    if change.old_parameter and old:
        return all(change.old_parameter in given for _, given in old)
    return True


def _is_as_before(change: Difference, old: Landings, new: Landings) -> bool:
    """Return whether another overload now does the same with the call, as stubs regroup them."""
    if change.kind is ChangeKind.OVERLOAD_REMOVED:
        types = [[each.type for each in given] for _, given in new]
        return any([each.type for each in given] in types for _, given in old)
    if change.kind is ChangeKind.DEFAULT_CHANGED and (was := change.old_parameter):
        parameters = (each for signature, _ in new for each in signature.parameters)
        return any((each.name, each.default) == (was.name, was.default) for each in parameters)
    return False
