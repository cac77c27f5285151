"""How a difference reads to a person."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import Callers, ChangeKind, Difference, Reason
from catalog.model.ops.definition import CLASS_KINDS, Claim, Definition, OpKind
from catalog.model.ops.signature import ParameterKind, SignatureRole
from catalog.model.releases.requirements import PYTHON, RequirementChange
from catalog.reports.wording.values import (
    Quote,
    behind_defaults,
    edited_members,
    new_value,
    shifted_dtypes,
)


class ClaimWords(NamedTuple):
    added: str
    removed: str
    target_added: str
    target_removed: str


CLAIM_WORDS = {
    Claim.DEFINED: ClaimWords("added", "removed", "now supported on", "no longer supported on"),
    Claim.LISTED: ClaimWords(
        "now listed", "no longer listed", "now listed for", "no longer listed for"
    ),
    Claim.DECLARED_PUBLIC: ClaimWords(
        "now declared public",
        "no longer declared public",
        "now declared public for",
        "no longer declared public for",
    ),
    Claim.IMPLEMENTED: ClaimWords(
        "now listed as implemented",
        "no longer listed as implemented",
        "now implemented for",
        "no longer implemented for",
    ),
}
# A chip that a kernel's definition does not name may be served by another package.
_KERNEL_WORDS = ClaimWords("added", "removed", "now stated for", "no longer stated for")
CALLER_WORDS = {
    Callers.POSITIONAL: "positional callers",
    Callers.KEYWORD: "keyword callers",
    Callers.BOTH: "positional and keyword callers",
}
_REMOVALS: dict[Reason | None, str] = {
    Reason.ONLY_RAISES: "removed (it only raises an error)",
    Reason.MAY_BE_INHERITED: "removed from the class",
}
_NOUNS = {
    OpKind.MODULE: "module",
    OpKind.CONSTANT: "constant",
    OpKind.KERNEL: "kernel",
    OpKind.C_API: "aclnn function",
}
_ROLE_WORDS = {SignatureRole.INIT: "constructor", SignatureRole.CALL: "call"}
_KIND_WORDS: dict[str | None, str] = {
    ParameterKind.POSITIONAL_ONLY: "positional-only",
    ParameterKind.POSITIONAL_OR_KEYWORD: "positional or keyword",
    ParameterKind.VAR_POSITIONAL: "variadic",
    ParameterKind.KEYWORD_ONLY: "keyword-only",
    ParameterKind.VAR_KEYWORD: "variadic keywords",
}


def noun(change: Change) -> str:
    return _NOUNS.get(change.definition.kind, "op")


def summary(change: Change) -> str:
    return summarise(change.difference, change.definition, change.elsewhere)


def summarise(
    found: Difference,
    definition: Definition,
    elsewhere: str | None = None,
    quote: Quote = str,
    alike: Sequence[Difference] = (),
) -> str:
    """One line that follows the op's name: `gained pin_memory=False`.

    `alike` are further differences with the same `shared_wording`, to be named in the same line.
    """
    words = _Words.of([found, *alike], quote)
    if found.kind is ChangeKind.ATTRIBUTE_CHANGED and found.subject == "abstract":
        what = "its call " if definition.kind in CLASS_KINDS else ""
        return f"{what}is {'now' if found.after == 'true' else 'no longer'} abstract"
    if found.role is None:
        text = _about_op(found, words, definition, elsewhere, quote)
        return f"{text}, as documented" if found.documented else text
    if found.from_role:
        roles = f"from the {_ROLE_WORDS[found.from_role]} to the {_ROLE_WORDS[found.role]}"
        return f"{words.subject} moved {roles}"
    if found.verdict.reason is Reason.MAY_BE_INHERITED:
        return f"no longer defines {words.subject}"
    text = _about_signature(found, words, "are" if alike else "is")
    if definition.kind in (OpKind.KERNEL, OpKind.C_API):
        text = _about_compiled(found, words, definition.kind) or text
    if found.kind is ChangeKind.DEFAULT_CHANGED and found.before and found.after:
        text += behind_defaults(found, quote)
    if found.role is SignatureRole.INIT and definition.kind in CLASS_KINDS:
        text += " in the constructor"
    if found.kind is ChangeKind.PARAMETER_DEPRECATED:
        text += _way_out(found, quote)
    return f"{text}, as documented" if found.documented else text


def requirement_summary(change: RequirementChange, quote: Quote = str) -> str:
    """Return `Requires-Python is now >=3.10 (was >=3.8)`."""
    if change.name == PYTHON:
        was = quote(change.before) if change.before else "not stated"
        return f"{PYTHON} is now {quote(change.after)} (was {was})"
    was = f"was {quote(change.before)}" if change.before else "new"
    return f"Now requires {quote(change.after)} ({was})"


def shared_wording(found: Difference) -> Hashable | None:
    """Equal for differences of one op that read as one line with a list of names."""
    match found.kind:
        case ChangeKind.PARAMETER_ADDED:
            return found.kind, found.new_parameter and found.new_parameter.required
        case (
            ChangeKind.PARAMETER_KIND_CHANGED
            | ChangeKind.TYPE_CHANGED
            | ChangeKind.DTYPES_ADDED
            | ChangeKind.DTYPES_REMOVED
        ):
            return found.kind, found.before, found.after
        case ChangeKind.PARAMETER_MOVED:
            return found.from_role
        case ChangeKind.PARAMETER_REMOVED | ChangeKind.TARGET_ADDED | ChangeKind.TARGET_REMOVED:
            return found.kind, found.claim
    return None


class _Words(NamedTuple):
    subject: str
    before: str
    after: str

    @classmethod
    def of(cls, differences: Sequence[Difference], quote: Quote) -> "_Words":
        columns = zip(*((d.subject, d.before, d.after) for d in differences), strict=True)
        return cls(*(", ".join(quote(t or "") for t in dict.fromkeys(each)) for each in columns))


def _claim_words(found: Difference, definition: Definition) -> ClaimWords:
    claim = found.claim or definition.claim
    kernel = claim is Claim.DEFINED and definition.kind is OpKind.KERNEL
    return _KERNEL_WORDS if kernel else CLAIM_WORDS[claim]


def removal_words(found: Difference, definition: Definition) -> str:
    """Return `removed`, or less where less is known, such as `no longer listed`."""
    return _REMOVALS.get(found.verdict.reason, _claim_words(found, definition).removed)


def _way_out(found: Difference, quote: Quote) -> str:
    replacement = found.notice and found.notice.replacement
    return f"; use {quote(replacement)}" if replacement else ""


def _about_op(
    found: Difference, words: _Words, definition: Definition, elsewhere: str | None, quote: Quote
) -> str:
    claim = _claim_words(found, definition)
    subject, before, after = words
    match found.kind:
        case ChangeKind.OP_ADDED if found.verdict.reason is Reason.MUST_OVERRIDE:
            return "added as an abstract method"
        case ChangeKind.OP_ADDED:
            return f"added as a new path to {quote(elsewhere)}" if elsewhere else claim.added
        case ChangeKind.OP_REMOVED if elsewhere:
            return f"removed here; still at {quote(elsewhere)}"
        case ChangeKind.OP_REMOVED:
            return removal_words(found, definition) + _way_out(found, quote)
        case ChangeKind.OP_MOVED:
            also = elsewhere and elsewhere != found.after and f"; still at {quote(elsewhere)}"
            return f"moved to {after}{also or ''}"
        case ChangeKind.OP_DEPRECATED:
            return "deprecated" + _way_out(found, quote)
        case ChangeKind.DTYPES_ADDED | ChangeKind.DTYPES_REMOVED if found.dtypes:
            lost = found.kind is ChangeKind.DTYPES_REMOVED
            dtypes = shifted_dtypes(found.dtypes, quote, in_full=lost)
            return f"on {subject}, {'no longer' if lost else 'now'} takes {dtypes}"
        case ChangeKind.TARGET_ADDED:
            return f"{claim.target_added} {subject}"
        case ChangeKind.TARGET_REMOVED:
            return f"{claim.target_removed} {subject}"
    if found.subject == "deprecated" and found.after == "false":
        return "no longer deprecated"
    if found.subject == "kind" and {found.before, found.after} <= {*OpKind}:
        return f"is now {_a(found.after)} (was {_a(found.before)})"
    if found.subject == "value" and found.before and found.after:
        return new_value(found.before, found.after, quote)
    if edits := edited_members(found.before, found.after, quote):
        return f"{subject} {edits}"
    if found.before is None:
        return f"attribute {subject} is now {after}"
    if found.after is None:
        return f"attribute {subject} is gone (was {before})"
    return f"{subject} changed from {before} to {after}"


def _a(kind: str | None) -> str:
    return f"{'an' if kind == OpKind.INSTANCE else 'a'} {str(kind).lower()}"


def _about_compiled(found: Difference, words: _Words, kind: OpKind) -> str | None:
    """Where the words for a Python signature would not do."""
    subject, before, after = words
    match found.kind:
        case ChangeKind.PARAMETER_ADDED if kind is OpKind.C_API:
            return f"gained {after}"
        case ChangeKind.RETURNS_CHANGED if kind is OpKind.KERNEL:
            return f"its outputs are now {after} (were {before})"
        case ChangeKind.DEFAULT_CHANGED if "None" in (found.before, found.after):
            return f"{subject} is now {'optional' if found.after else 'required'}"
    return None


def _about_signature(found: Difference, words: _Words, verb: str) -> str:
    subject, before, after = words
    match found.kind:
        case ChangeKind.OVERLOAD_ADDED:
            return f"gained the overload {after}"
        case ChangeKind.OVERLOAD_REMOVED:
            return f"lost the overload {before}"
        case ChangeKind.PARAMETER_ADDED:
            required = found.new_parameter and found.new_parameter.required
            return f"gained the required {after}" if required else f"gained {after}"
        case ChangeKind.PARAMETER_REMOVED:
            return f"lost {before}"
        case ChangeKind.PARAMETER_DEPRECATED:
            return f"{subject} is deprecated"
        case ChangeKind.PARAMETER_RENAMED:
            return f"renamed {before} to {after}"
        case ChangeKind.PARAMETER_MOVED:
            return f"{subject} moved from position {found.before} to {found.after}"
        case ChangeKind.PARAMETER_KIND_CHANGED:
            was, now = _KIND_WORDS[found.before], _KIND_WORDS[found.after]
            return f"{subject} {verb} now {now} (was {was})"
        case ChangeKind.DEFAULT_CHANGED if found.before is None:
            return f"{subject} gained the default {after}"
        case ChangeKind.DEFAULT_CHANGED if found.after is None:
            return f"{subject} lost its default {before}"
        case ChangeKind.DEFAULT_CHANGED:
            return f"default of {subject} changed from {before} to {after}"
        case ChangeKind.TYPE_CHANGED:
            return f"type of {subject} changed from {before} to {after}"
        case ChangeKind.MUTATION_CHANGED:
            return f"{'now' if found.after == 'true' else 'no longer'} writes to {subject}"
    return f"returns {after} (was {before})"
