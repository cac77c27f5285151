"""The message of a function that is still there, but only raises."""

import re
from itertools import accumulate, takewhile

from catalog.explain.candidates import CandidateOp, conclude, is_public
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle, Replay
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import parts, short_name
from catalog.model.releases.lifetime import known_op
from catalog.query import lifetimes
from catalog.query.lookups import removal_messages
from catalog.query.ops import Op

_SHORTEST_MESSAGE = 40
"""A message that is shorter than this could be anyone's."""


def removed(context: Context) -> Conclusion:
    ops = _called(context) or _by_message(context)
    if not ops:
        return Doubt(Obstacle.UNRECOGNISED)
    op = min(ops, key=lambda op: (not is_public(context, op), len(parts(op.path)), op.path))
    states = context.view.timeline(op)
    replays = {
        version: Replay.WORKS if there else Replay.FAILS_OTHERWISE
        for version, there in known_op(states).items()
    }
    replays |= {version: Replay.RAISES for version in replays if states[version].removal}
    return conclude(context, [CandidateOp(Diagnosis(op, Lack.NAME), replays)], op.path)


def _called(context: Context) -> list[Op]:
    """The function of the last frame, under the name by which the line before called it."""
    if not context.frames or not (modules := context.modules_of(context.frames[-1])):
        return []
    inner = context.frames[-1].function
    raising = [
        op
        for op in context.named(inner, [OpKind.TOMBSTONE])
        if any(op.project is each.project and op.path.startswith(each.path) for each in modules)
    ]
    notices = {lifetimes.removal(context.view, op) for op in raising}
    chains = (chain for _, found in context.lines for chain in found if chain.calls)
    for chain in chains if notices else ():
        written = context.written(chain.names)
        ops = written if isinstance(written, list) and written else []
        ops = ops or context.named(chain.names[-1], [OpKind.TOMBSTONE])
        if found := [op for op in ops if lifetimes.removal(context.view, op) in notices]:
            return found
    return raising


def _by_message(context: Context) -> list[Op]:
    """Those of whose message the paste quotes most sentences, since several may begin alike."""
    quoted: dict[Op, int] = {}
    for op, message in removal_messages(context.view, context.projects):
        if (length := _quoted_length(message, context.paste.flat)) >= _SHORTEST_MESSAGE:
            quoted[op] = max(length, quoted.get(op, 0))
    best = context.ever_there([op for op in quoted if quoted[op] == max(quoted.values())])
    return best if len({short_name(op.path).strip("_") for op in best}) == 1 else []


def _quoted_length(message: str, text: str) -> int:
    plain = " ".join(message.replace("`", "'").split())
    beginnings = accumulate(re.split(r"(?<=\.)(?= )", plain))
    return max(map(len, takewhile(text.__contains__, beginnings)), default=0)
