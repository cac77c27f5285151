"""Following a class to its base in another project of the catalog."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from catalog.compat.calls import takes
from catalog.compat.reference import Arguments
from catalog.model.log.inventory import Release
from catalog.model.ops.bases import foreign_bases
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import parts, short_name
from catalog.model.ops.signature import SignatureRole
from catalog.query.ops import Op
from catalog.query.view import View

_DEEPEST = 4


def bases_of(view: View, releases: Iterable[Release], path: str, name: str = "") -> Sequence[str]:
    """Return a class's foreign bases, if the releases agree that only those can have the member."""
    found = []
    for release in releases:
        if owner := view.state(release, path).definition:
            view.expect_states((release, each) for each in owner.mro)
            ancestors = [view.state(release, each).definition for each in owner.mro]
            found.append(list(filter(_is_third_party, foreign_bases(owner, ancestors, name))))
    return found[-1] if len({tuple(map(short_name, each)) for each in found}) == 1 else []


def inherited_member(
    view: View, releases: Iterable[Release], path: str, name: str, depth: int = 0
) -> Op | None:
    """Return the member of another project that a class has, where it has none of its own."""
    for base in bases_of(view, releases, path, name) if depth < _DEEPEST else ():
        if (op := _recorded(view, base)) is None:
            return None  # It may have the member, and comes first.
        member = Op(op.project, f"{base}.{name}")
        if any(_definitions(view, member)):
            return member
        if found := inherited_member(view, op.project.releases.values(), base, name, depth + 1):
            return found
    return None


def base_for_field(view: View, classes: Sequence[Definition], keyword: str) -> Op | None:
    """Return the foreign base that decides whether a dataclass takes a keyword that it lacks."""
    signatures = [one for each in classes for one in each.overloads(SignatureRole.INIT) or ()]
    is_own = any(each.name == keyword for one in signatures for each in one.parameters)
    if is_own or len({tuple(map(short_name, one.unread_bases)) for one in signatures}) != 1:
        return None
    given, base = Arguments((), ((keyword, None),), more_positional=True), None
    for path in signatures[-1].unread_bases:
        if (base := _recorded(view, path)) is None:
            return None
        for found in _definitions(view, base):
            overloads = found.overloads(SignatureRole.INIT)
            if not overloads or any(takes(each, given) is not False for each in overloads):
                return base
        # A field that a constructor of its own leaves out is a field all the same.
        if any(_definitions(view, Op(base.project, f"{path}.{keyword}"))):
            return None
    return base


def _recorded(view: View, path: str) -> Op | None:
    ops = (Op(project, path) for project in view.owners(path))
    return next((op for op in ops if any(_definitions(view, op))), None)


def _definitions(view: View, op: Op) -> Iterator[Definition]:
    return (state.definition for state in view.timeline(op).values() if state.definition)


def _is_third_party(base: str) -> bool:
    return "." in base and parts(base)[0] not in sys.stdlib_module_names
