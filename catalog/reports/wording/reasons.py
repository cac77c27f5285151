"""Why a change has its severity, and what many changes have in common."""

from collections import Counter

from catalog.model.changes.causes import Cause, Mark, Trait
from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind, Reason, Severity
from catalog.model.ops.definition import Claim, OpKind
from catalog.model.text import counted
from catalog.reports.wording.changes import noun
from catalog.reports.wording.values import Quote

_STATED = {
    Reason.DISPLACES: "Arguments passed by position now go to other parameters.",
    Reason.UNFOLLOWED: "Its signature refuses a call that a decorator or a base may still take.",
    Reason.LEFT_TO_KWARGS: (
        "Such a keyword now goes with the other keywords, and may be ignored or refused."
    ),
    Reason.ONLY_FORWARDS: "It now takes any arguments, which hides what still works.",
    Reason.NOT_APPENDED: (
        "Existing arguments now come later, and C++ and saved programs pass all by position."
    ),
    Reason.OTHER_LENGTH: (
        "PyTorch calls this incompatible: the length decides what a single number stands for."
    ),
    Reason.TYPES_REFUSED: "No remaining overload takes the types that it took.",
    Reason.ONLY_PROSE: "Only the documentation shows this; the code may not have changed.",
    Reason.SAME_SCHEMA: (
        "The operator behind it takes all that it took, so the stub was probably only corrected."
    ),
    Reason.MUST_OVERRIDE: "Subclasses that do not override it can no longer be instantiated.",
    Reason.HAS_FALLBACK: "Python falls back on its default, which may behave differently or fail.",
    Reason.ONLY_RAISES: "It can still be imported, but every call raises an error.",
    Reason.MAY_BE_INHERITED: "Code that uses it fails, unless a base in another package has it.",
}
_OF_KIND = {
    ChangeKind.OP_REMOVED: "Code that uses it fails.",
    ChangeKind.OP_MOVED: "Code that uses the old path fails.",
    ChangeKind.OP_DEPRECATED: "It still works, but may warn, and may be removed.",
    ChangeKind.PARAMETER_DEPRECATED: "Passing it still works, but may warn, and may be refused.",
    ChangeKind.OVERLOAD_REMOVED: "Another overload binds the same calls, but may take other types.",
    ChangeKind.PARAMETER_MOVED: "C++ and saved programs pass all arguments by position.",
    ChangeKind.PARAMETER_KIND_CHANGED: "It has to be passed in another way than before.",
    ChangeKind.DEFAULT_CHANGED: "Calls that leave it out now get another value.",
    ChangeKind.TYPE_CHANGED: "A value of the old type may no longer be accepted.",
    ChangeKind.MUTATION_CHANGED: "The argument may hold something else after the call than it did.",
    ChangeKind.RETURNS_CHANGED: "Code that unpacks or uses the result gets something else.",
    ChangeKind.TARGET_REMOVED: "Code that runs it there fails.",
    ChangeKind.DTYPES_REMOVED: "A call with those dtypes is refused on that chip.",
}
_OF_ATTRIBUTE: dict[str | None, str] = {
    "bases": "What it inherited from there may be gone, and isinstance answers differently.",
    "kind": "It is used in another way than before.",
    "value": "Code that reads it gets another value.",
}
_OF_KERNEL = {
    ChangeKind.PARAMETER_ADDED: "Existing graphs and callers do not supply it.",
    ChangeKind.PARAMETER_REMOVED: "Graphs and callers that supply it no longer fit.",
    ChangeKind.PARAMETER_RENAMED: "Graphs that set it by name no longer fit.",
    ChangeKind.PARAMETER_MOVED: "Inputs and attributes are passed by index.",
    ChangeKind.RETURNS_CHANGED: "Graphs and callers that take the old outputs may no longer fit.",
    ChangeKind.TARGET_REMOVED: "It may no longer run there, unless another package has it.",
}
_BY_POSITION = "Callers load it by name and pass by position, so they go wrong without a warning."
_UNLISTED = "Leaving a list does not prove that it stopped working."


def reason(change: Change) -> str | None:
    """None for what is safe, and where the broken call says it all."""
    found, kind = change.difference, change.definition.kind
    if found.verdict.reason:
        return _STATED[found.verdict.reason]
    if change.severity is Severity.SAFE:
        return None
    if change.broken_call:
        return _OF_KIND[change.kind] if change.kind is ChangeKind.TYPE_CHANGED else None
    leaves = change.kind in (ChangeKind.OP_REMOVED, ChangeKind.TARGET_REMOVED)
    if leaves and (found.claim or change.definition.claim) is not Claim.DEFINED:
        return _UNLISTED
    if kind is OpKind.C_API and found.role:
        return _BY_POSITION
    if kind is OpKind.KERNEL and change.kind is ChangeKind.DEFAULT_CHANGED and not found.after:
        return "Graphs and callers that leave it out no longer fit."
    if kind is OpKind.KERNEL and change.kind in _OF_KERNEL:
        return _OF_KERNEL[change.kind]
    if change.kind is ChangeKind.ATTRIBUTE_CHANGED:
        return _OF_ATTRIBUTE.get(found.subject, "It may be built or run differently.")
    return _OF_KIND.get(change.kind, "Existing calls may not fit it.")


def cause_summary(cause: Cause, quote: Quote = str) -> str:
    """Return `The type Dimname is gone from 98 ops, and with it the parameter names`."""
    first, *others = cause.marks
    along = " and ".join(_noun(mark, quote) for mark in others)
    subject = _noun(first, quote)
    nouns = Counter({each.path: noun(each) for each in cause.changes}.values())
    ops = " and ".join(counted(count, name) for name, count in nouns.most_common())
    said = f"{subject[0].upper()}{subject[1:]} {_predicate(first, ops, quote)}"
    said += f" ({cause.gained_by:,} gained it)" if cause.gained_by else ""
    said = f"{said}, and with it {along}" if others else said
    documented = all(each.difference.documented for each in cause.changes)
    return f"{said}, as documented" if documented else said


def _noun(mark: Mark, quote: Quote) -> str:
    nouns = {Trait.TYPE_LEFT: "type", Trait.TARGET_LEFT: "target", Trait.DTYPE_LEFT: "dtype"}
    return f"the {nouns.get(mark.trait, 'parameter')} {quote(mark.name)}"


def _predicate(mark: Mark, ops: str, quote: Quote) -> str:
    match mark.trait:
        case Trait.PARAMETER_RENAMED:
            return f"is now {quote(mark.new_name or '')} in {ops}"
        case Trait.PARAMETER_CAME:
            return f"was added to {ops} in a way that may break calls"
        case Trait.TARGET_LEFT:
            return f"is no longer stated for {ops}"
        case Trait.DTYPE_LEFT:
            return f"left some parameters of {ops}"
    return f"is gone from {ops}"
