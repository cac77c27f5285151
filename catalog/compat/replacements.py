"""What to write, on one release, instead of a name or a keyword that it lacks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from catalog.model.changes.difference import ChangeKind
from catalog.model.changes.pairing import pair_overloads, pair_parameters
from catalog.model.ops.signature import Parameter, Signature
from catalog.model.releases.presence import Presence
from catalog.query.ops import Op
from catalog.query.view import View


class Replacement(NamedTuple):
    path: str
    moved: bool
    """It is the same op at another path. What a notice advises may take other arguments."""
    alternatives: tuple[str, ...] = ()
    """What else the notice advises."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.path, *self.alternatives


def replacement(view: View, op: Op, version: str) -> Replacement | None:
    """Return what stands for an op in a release, through any number of moves and notices."""
    pending, seen = [Replacement(op.path, True)], {op.path}
    for gone in pending:
        for path, moved, others in _successors(view, Op(op.project, gone.path), version):
            found = Replacement(path, moved and gone.moved, gone.alternatives + others)
            successor = Op(op.project, path)
            if path in seen:
                continue
            seen.add(path)
            # A notice may name what the catalog never had, such as another package's function.
            absent = view.timeline(successor)[version].presence is Presence.ABSENT
            if not (absent and view.lifetime(successor)):
                return found
            pending.append(found)
    return None


def _successors(view: View, op: Op, version: str) -> Iterable[Replacement]:
    """Return what its last notice advises, then where it moved."""
    line, found = [version, *op.project.lineage.ancestors(version)], {}
    for state in (view.timeline(op)[each] for each in line):
        notice = state.removal or (state.definition and state.definition.deprecation)
        if notice and notice.replacement:
            found[notice.replacement] = Replacement(notice.replacement, False, notice.alternatives)
        if state.definition:
            break
    for change in reversed(view.history(op)):
        if change.to_release in line and change.kind is ChangeKind.OP_MOVED:
            path = change.elsewhere or change.difference.after or op.path
            found[path] = Replacement(path, True)
        elif change.to_release in line and change.kind is ChangeKind.OP_REMOVED:
            path = change.elsewhere or op.path
            found[path] = Replacement(path, True)
    return found.values()


def successors(
    before: Sequence[Signature], after: Sequence[Signature]
) -> Iterator[tuple[Parameter, Parameter | None]]:
    """Yield each parameter of the earlier overloads with what it became, if anything."""
    for old, new in pair_overloads(before, after)[0]:
        became = pair_parameters(old, new).successor
        yield from ((each, became.get(each)) for each in old.parameters)


def keyword_replacements(
    keyword: str, working: Sequence[Signature], failing: Sequence[Signature]
) -> tuple[str, ...]:
    """Return what a keyword's deprecation advised, or else its name in the failing overloads."""
    for old, new in successors(working, failing):
        if old.name == keyword and old.deprecation and old.deprecation.replacements:
            return old.deprecation.replacements
        if old.name == keyword and new and new.keyword and new.name != keyword:
            return (new.name,)
    return ()
