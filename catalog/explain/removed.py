"""The message of a function that is still there, but only raises."""

import re
from itertools import accumulate, takewhile

from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.scene import Scene
from catalog.explain.suspects import Outcome, Suspect, conclude, is_public
from catalog.explain.ways_out import with_ways_out
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import parts, short_name
from catalog.model.releases.presence import Presence
from catalog.query import lifetimes
from catalog.query.ops import Op
from catalog.store.read import terms

_TELLING = 40
"""A message that is shorter than this could be anyone's."""


def removed(scene: Scene) -> Conclusion:
    ops = _called(scene) or _by_message(scene)
    if not ops:
        return Doubt(Obstacle.UNRECOGNISED)
    op = min(ops, key=lambda op: (not is_public(scene, op), len(parts(op.path)), op.path))
    outcomes = {
        version: Outcome.RAISES if state.removal else _other_outcome(state.presence)
        for version, state in scene.view.timeline(op).items()
        if state.presence is not Presence.UNKNOWN
    }
    found = conclude(scene, [Suspect(Diagnosis(op, Lack.NAME), outcomes)], op.path)
    return found if isinstance(found, Doubt) else [with_ways_out(scene, each) for each in found]


def _other_outcome(presence: Presence) -> Outcome:
    return Outcome.WORKS if presence is Presence.PRESENT else Outcome.FAILS_OTHERWISE


def _called(scene: Scene) -> list[Op]:
    """The function of the last frame, under the name by which the line before called it."""
    if not scene.frames or not (modules := scene.modules_of(scene.frames[-1])):
        return []
    inner = scene.frames[-1].function
    raising = [
        op
        for op in scene.named(inner, [OpKind.TOMBSTONE])
        if any(op.project is each.project and op.path.startswith(each.path) for each in modules)
    ]
    notices = {lifetimes.removal(scene.view, op) for op in raising}
    chains = (chain for _, found in scene.lines for chain in found if chain.calls)
    for chain in chains if notices else ():
        written = scene.written(chain.names)
        ops = written if isinstance(written, list) and written else []
        ops = ops or scene.named(chain.names[-1], [OpKind.TOMBSTONE])
        if found := [op for op in ops if lifetimes.removal(scene.view, op) in notices]:
            return found
    return raising


def _by_message(scene: Scene) -> list[Op]:
    """Those of whose message the paste quotes most sentences, since several may begin alike."""
    loader = scene.view.loader
    rows = [row for row in terms.tombstones(loader.connection) if row.project in scene.projects]
    loader.load_definitions(row.digest for row in rows if row.digest)
    quoted: dict[Op, int] = {}
    for row in rows:
        notice = loader.definition(row.digest or "").deprecation
        length = _quoted_length((notice and notice.message) or "", scene.paste.flat)
        if length >= _TELLING:
            op = Op(scene.projects[row.project], row.path)
            quoted[op] = max(length, quoted.get(op, 0))
    best = scene.ever_there([op for op in quoted if quoted[op] == max(quoted.values())])
    return best if len({short_name(op.path).strip("_") for op in best}) == 1 else []


def _quoted_length(message: str, text: str) -> int:
    plain = " ".join(message.replace("`", "'").split())
    beginnings = accumulate(re.split(r"(?<=\.)(?= )", plain))
    return max(map(len, takewhile(text.__contains__, beginnings)), default=0)
