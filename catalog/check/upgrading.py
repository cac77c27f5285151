"""What an upgrade changes for a use that still runs."""

from collections.abc import Iterator

from catalog.check.calls import bindings, names_inputs_only, role_of
from catalog.check.code.uses import Access
from catalog.check.judging import Judge
from catalog.check.outcome import Unchecked, Works
from catalog.check.report import Explanation, Problem
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.changes.pairing import pair_parameters
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.signature import Parameter, ParameterKind, Signature
from catalog.reports.wording.changes import summarise

Landings = list[tuple[Signature, list[Parameter]]]


def hazards(judge: Judge, access: Access, old: Release, new: Release) -> Iterator[Explanation]:
    before, after = _definition(judge, access, old), _definition(judge, access, new)
    if before is None or after is None:
        return
    # Which overload of a packet runs depends on types, which are not known.
    if after.kind is OpKind.SCHEMA and before.defined_at != after.defined_at:
        return
    path = after.defined_at if after.kind is OpKind.SCHEMA else access.path
    line = [new.version, *judge.project.lineage.ancestors(new.version)]
    steps = line[: line.index(old.version)] if old.version in line else []
    for severity, problem, text in _differences(access, before, after):
        since = None
        for version in steps:
            between = _definition(judge, access, judge.project.releases[version])
            if between and (severity, problem, text) in _differences(access, before, between):
                since = version
        message = f"{path}: {text}" + (f" (since {since})" if since else "")
        yield Explanation(severity, problem, path, message, since)


def _definition(judge: Judge, access: Access, release: Release) -> Definition | None:
    outcome = judge.outcome(access, release)
    return outcome.definition if isinstance(outcome, Works | Unchecked) else None


def _differences(
    access: Access, before: Definition, after: Definition
) -> list[tuple[Severity, Problem, str]]:
    old, new = _landings(access, before), _landings(access, after)
    found = [
        (Severity.RISKY, Problem.CHANGED, summarise(change, after))
        for change in compare_definitions(before, after)
        if _touches(change, access, after, old)
    ]
    moves = [
        _moved_argument(was, now)
        for was in old
        for now in new
        if not (names_inputs_only(before, was[0]) or names_inputs_only(after, now[0]))
    ]
    if moves and all(moves):
        found += filter(None, moves[:1])
    return list(dict.fromkeys(found))


def _landings(access: Access, definition: Definition) -> Landings:
    """Empty where unpacked positional arguments hide the places of the others."""
    if access.arguments is None or access.arguments.more_positional:
        return []
    return [
        (each, found) for each, found in bindings(access, definition) if isinstance(found, list)
    ]


def _moved_argument(
    was: tuple[Signature, list[Parameter]], now: tuple[Signature, list[Parameter]]
) -> tuple[Severity, Problem, str] | None:
    successor = pair_parameters(was[0], now[0]).successor
    for number, (old, new) in enumerate(zip(was[1], now[1], strict=False), 1):
        if old.variadic or new.variadic or successor.get(old) == new or old.name == new.name:
            continue
        # Unless one of the two is elsewhere in the other signature, it may be a mere rename.
        certain = old in successor or new in successor.values()
        if certain or ParameterKind.POSITIONAL_ONLY not in (old.kind, new.kind):
            severity = Severity.BREAKING if certain else Severity.RISKY
            text = f"argument {number} was {old.name} and is now {new.name}"
            return severity, Problem.ARGUMENT_MOVED, text
    return None


def _touches(change: Difference, access: Access, definition: Definition, old: Landings) -> bool:
    # Losing a platform breaks only those who run on it.
    risky = change.verdict.severity is Severity.RISKY or change.kind is ChangeKind.TARGET_REMOVED
    if not risky:
        return False
    if change.kind is ChangeKind.ATTRIBUTE_CHANGED and change.subject == "bases":
        return access.arguments is None  # it matters to subclasses and `isinstance`, not to calls
    if change.role is None:
        return not access.on_instance  # said once, where the instance is built
    if access.arguments is None or change.role is not role_of(access, definition):
        return False
    if change.kind is ChangeKind.DEFAULT_CHANGED and old:
        parameter = change.old_parameter
        return any(parameter in each.parameters and parameter not in given for each, given in old)
    if change.kind is ChangeKind.DEFAULT_CHANGED:
        return change.subject not in access.arguments.call.keywords
    if change.kind is ChangeKind.OVERLOAD_REMOVED:
        return any(change.before in (each.text, each.written(typed=True)) for each, _ in old)
    return True
