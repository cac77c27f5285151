"""When a path comes or goes: where else its op is, and which other change implies this one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.changes.change import ModuleContents, identity
from catalog.model.changes.difference import COMING_AND_GOING, ChangeKind, Difference
from catalog.model.ops.definition import (
    CLASS_KINDS,
    MEMBER_KINDS,
    OPERATOR_KINDS,
    Definition,
    OpKind,
)
from catalog.model.ops.paths import parent, parts, short_name
from catalog.model.releases.presence import State

_Key = tuple[ChangeKind, str]
"""Coming or going, and a path."""
_NEVER_MOVE = MEMBER_KINDS | {OpKind.MODULE}


class Sighting(NamedTuple):
    path: str
    public: bool
    definition: Definition
    difference: Difference
    elsewhere: str | None = None
    enclosed: bool = False
    """Its module came or went too, so it is told only as another path of the same change."""
    contents: ModuleContents | None = None


def publicity(path: str, public: bool | None) -> tuple[bool, int, str]:
    """Sorts the most public path first."""
    return not public, len(parts(path)), path


class Moves:
    def __init__(
        self, old: Mapping[str, State], new: Mapping[str, State], sightings: Sequence[Sighting]
    ) -> None:
        self._new = new
        self._exposed = {each.definition.defined_at for each in sightings if each.public}
        self._came_or_went = {
            (each.difference.kind, each.path): each.definition
            for each in sightings
            if each.difference.kind in COMING_AND_GOING
        }
        self._deprecated = {
            each.path for each in sightings if each.difference.kind is ChangeKind.OP_DEPRECATED
        }
        self._lasting = self._find_lasting(old, new)
        """The most public path that led to a definition before or after, and still does."""
        self._moves = dict(self._find_moves())

    def folded(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        kept: list[Sighting] = []
        enclosed: list[Sighting] = []
        for each in sightings:
            if not self._implied(each):
                (enclosed if self._in_module_that_came_or_went(each) else kept).append(each)
        arrivals = {
            self._moves.get(each.definition.defined_at)
            for each in kept
            if each.difference.kind is ChangeKind.OP_REMOVED
        }
        kept = [each for each in kept if not self._arrives(each, arrivals)]
        told = {(each.difference.kind, each.definition.defined_at) for each in kept}
        members = self._public_members(enclosed)
        return [
            *(self._with_contents(each, members) for each in kept),
            *(
                each._replace(enclosed=True)
                for each in enclosed
                if (each.difference.kind, each.definition.defined_at) in told
            ),
        ]

    def explained(self, sighting: Sighting) -> Sighting:
        kind, defined_at = sighting.difference.kind, sighting.definition.defined_at
        if kind not in COMING_AND_GOING:
            return sighting
        lasting = self._lasting.get((kind, defined_at))
        # An internal path is no way to a function, but operators are used wherever they are.
        if lasting and (self._new[lasting].public or sighting.definition.kind in OPERATOR_KINDS):
            sighting = sighting._replace(elsewhere=lasting)
        if kind is ChangeKind.OP_REMOVED and defined_at in self._moves:
            move = sighting.difference._replace(
                kind=ChangeKind.OP_MOVED,
                before=defined_at,
                after=self._moves[defined_at],
                inferred=True,
            )
            return sighting._replace(difference=move)
        return sighting

    def _implied(self, sighting: Sighting) -> bool:
        """By a change of its class."""
        path, definition, found = sighting.path, sighting.definition, sighting.difference
        if found.kind is ChangeKind.OP_DEPRECATED:
            says_more = found.notice and found.notice.replacement
            return parent(path) in self._deprecated and not says_more
        if found.kind not in COMING_AND_GOING:
            return False
        owner = self._came_or_went.get((found.kind, parent(path)))
        if owner and owner.kind in CLASS_KINDS:
            return True
        of_class = found.kind, definition.instance_of or ""
        if definition.kind is not OpKind.INSTANCE or of_class not in self._came_or_went:
            return False
        # Unless the class lives on at another path, or is less public than its instance.
        as_public = definition.instance_of in self._exposed or not sighting.public
        return as_public and of_class not in self._lasting

    def _in_module_that_came_or_went(self, sighting: Sighting) -> bool:
        """An operator that is new or gone for good is news wherever it is."""
        kind, definition = sighting.difference.kind, sighting.definition
        if (kind, parent(sighting.path)) not in self._came_or_went:
            return False
        return (
            definition.kind not in OPERATOR_KINDS or (kind, definition.defined_at) in self._lasting
        )

    def _arrives(self, sighting: Sighting, arrivals: set[str | None]) -> bool:
        """At the far end of a move that is told."""
        kind, defined_at = sighting.difference.kind, sighting.definition.defined_at
        if kind is not ChangeKind.OP_ADDED or defined_at not in arrivals:
            return False
        lasting = self._lasting.get((kind, defined_at))
        if lasting is None or sighting.path == defined_at:
            return True
        return len(parts(sighting.path)) > len(parts(lasting))

    def _public_members(self, enclosed: Sequence[Sighting]) -> Mapping[_Key, list[Sighting]]:
        """By the outermost module that came or went with them."""
        members = defaultdict(list)
        for each in enclosed:
            if each.public and each.definition.kind is not OpKind.MODULE:
                kind, outermost = each.difference.kind, each.path
                while (kind, parent(outermost)) in self._came_or_went:
                    outermost = parent(outermost)
                members[kind, outermost].append(each)
        return members

    def _with_contents(self, module: Sighting, members: Mapping[_Key, list[Sighting]]) -> Sighting:
        own = members.get((module.difference.kind, module.path))
        if not own:
            return module
        own = list(map(self.explained, own))
        homes = Counter(parent(_new_place(each) or "") for each in own)
        home, count = homes.most_common(1)[0]
        ranked = sorted(own, key=lambda each: publicity(each.path, True))
        names = dict.fromkeys(short_name(each.path) for each in ranked)
        folded = tuple(
            identity(each.definition, each.difference)
            for each in own
            if each.definition.kind is not OpKind.CONSTANT
        )
        moved_to = home if home and 2 * count > len(own) else None
        contents = ModuleContents(tuple(names), moved_to, folded)
        # An older reader did not say which modules are public.
        return module._replace(public=True, contents=contents)

    def _find_lasting(self, old: Mapping[str, State], new: Mapping[str, State]) -> dict[_Key, str]:
        wanted = {(kind, found.defined_at) for (kind, _), found in self._came_or_went.items()}
        options = defaultdict(list)
        for path, state in new.items():
            before, after = old[path].definition, state.definition
            if before and after and state.stored_at == path:
                left = ChangeKind.OP_REMOVED, before.defined_at
                for key in (left, (ChangeKind.OP_ADDED, after.defined_at)):
                    if key in wanted and _same_op(before, after):
                        options[key].append(publicity(path, state.public))
        return {key: min(ranks)[-1] for key, ranks in options.items()}

    def _find_moves(self) -> Iterator[tuple[str, str]]:
        """(old place, new place): a lasting path says so, or one alike came as one went."""
        by_name: dict[_Key, list[Definition]] = defaultdict(list)
        for (kind, path), definition in self._came_or_went.items():
            if path == definition.defined_at and definition.kind not in _NEVER_MOVE:
                by_name[kind, short_name(path)].append(definition)
        for (kind, name), gone in by_name.items():
            if kind is not ChangeKind.OP_REMOVED:
                continue
            come = by_name.get((ChangeKind.OP_ADDED, name), [])
            for definition in gone:
                lasting = self._lasting.get((kind, definition.defined_at))
                successor = self._new[lasting].definition if lasting else None
                if not successor and len(gone) == len(come) == 1:
                    successor = come[0] if self._took_over(definition, come[0]) else None
                if successor:
                    yield definition.defined_at, successor.defined_at

    def _took_over(self, gone: Definition, come: Definition) -> bool:
        """Alike, and no less public. Never a schema: `add.out` is not where `add.Tensor` went."""
        if gone.kind is not come.kind or gone.kind is OpKind.SCHEMA:
            return False
        if gone.defined_at in self._exposed and come.defined_at not in self._exposed:
            return False
        if gone.kind is OpKind.CONSTANT:
            return gone.value is not None and gone.value == come.value
        return gone.signatures is not None and _shapes(gone) == _shapes(come)


def _new_place(explained: Sighting) -> str | None:
    if explained.difference.kind is ChangeKind.OP_ADDED:
        return None
    return explained.elsewhere or explained.difference.after


def _same_op(before: Definition, after: Definition) -> bool:
    return short_name(before.defined_at) == short_name(after.defined_at)


def _shapes(definition: Definition) -> set[tuple[str, str]]:
    return {(signature.role, signature.text) for signature in definition.signatures or ()}
