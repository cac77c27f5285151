"""An op's page in words."""

from catalog.model.changes.change import Change
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import Signature, SignatureRole
from catalog.model.releases.lifetime import Lifetime
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.presence import Presence, State
from catalog.model.text import counted
from catalog.reports.wording.boundaries import between, versions
from catalog.reports.wording.changes import CALLER_WORDS
from catalog.reports.wording.kinds import kind_name

_ROLES = {SignatureRole.INIT: "constructor", SignatureRole.CALL: "call"}


def gone(lifetime: Lifetime, newest: Definition) -> str:
    """Leaving a list is no removal."""
    verb, version = "removed" if newest.claim is Claim.DEFINED else "unlisted", lifetime.removed_in
    return f"{verb} {'in' if version and lifetime.boundary(version).exact else 'by'} {version}"


def step(lineage: Lineage, old: str, new: str) -> str:
    """Return `after 2.1.2; 7 releases between are unread`."""
    return "; ".join(filter(None, [f"after {old}", between(lineage.boundary(old, new))]))


def not_there(state: State, newest: Definition) -> str:
    if state.removal:
        return "In this release it only raises."
    if state.presence is not Presence.ABSENT:
        return "Unknown: this release's sources do not cover it."
    where = "absent from" if newest.claim is Claim.DEFINED else "not listed in"
    return f"It is {where} this release."


def never_worked(project: str, raising: list[str]) -> str:
    return (
        f"It works in no recorded release of {project}: in {versions(raising)} it only raises. "
        "It may work in an older one."
    )


def unchanged(lifetime: Lifetime) -> str:
    return f"No change is known since it was first seen, in {lifetime.first_seen_in}."


def signature_remarks(signature: Signature | None, role: SignatureRole | None) -> str:
    """`constructor, from Module, as documented`. The role is given where there are two."""
    said = [_ROLES[role]] if role else []
    if signature and signature.inherited_from:
        said.append(f"from {short_name(signature.inherited_from)}")
    if signature and signature.documented:
        said.append("as documented")
    return ", ".join(said)


def breaks(change: Change) -> str:
    """It leads to the call."""
    callers = change.difference.verdict.callers
    return f"Breaks {CALLER_WORDS[callers] if callers else 'callers'}"


def plural_kind(kind: str) -> str:
    """A heading: `Classes`."""
    name = kind_name(kind).capitalize()
    return {OpKind.CLASS: "Classes", OpKind.PROPERTY: "Properties"}.get(OpKind(kind), f"{name}s")


def called_by(ops: int) -> str:
    return f"May be called by {counted(ops, 'op')}"


def tie(ops: int) -> str:
    return f"{counted(ops, 'op')} match this name equally well."
