"""What to write instead of a name: where it moved, what its source advises, or a near spelling."""

from catalog.explain.diagnosis import Diagnosis
from catalog.explain.scene import Scene
from catalog.model.changes.difference import ChangeKind
from catalog.query import lifetimes
from catalog.query.ops import Op
from catalog.query.search import near_spelling


def with_ways_out(scene: Scene, diagnosis: Diagnosis) -> Diagnosis:
    view, op = scene.view, diagnosis.op
    if removal := lifetimes.removal(view, op):
        return diagnosis._replace(removal=removal, replacement=removal.replacement)
    if diagnosis.lifetime is None:
        return diagnosis._replace(guess=near_spelling(view.loader, op))
    if diagnosis.lifetime.removed_in:
        return diagnosis._replace(replacement=_successor(scene, op))
    return diagnosis


def _successor(scene: Scene, op: Op) -> str | None:
    """One that the newest release has, where the catalog can tell."""
    found = []
    for change in scene.view.history(op):
        if change.kind in (ChangeKind.OP_MOVED, ChangeKind.OP_REMOVED):
            moved_to = change.difference.after if change.kind is ChangeKind.OP_MOVED else None
            found.append(change.elsewhere or moved_to)
    newest = next(each.definition for each in reversed([*scene.states(op)]) if each.definition)
    found.insert(0, newest.deprecation.replacement if newest.deprecation else None)
    return next(
        (path for path in found if path and not _is_gone(scene, Op(op.project, path))), None
    )


def _is_gone(scene: Scene, op: Op) -> bool:
    found = scene.view.lifetime(op)
    return bool(found and found.removed_in)
