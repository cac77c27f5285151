"""A warning that an op, or one of its keywords, is deprecated."""

import re
from collections.abc import Iterator

from catalog.explain.candidates import installed, widest_paths
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Lack, Obstacle
from catalog.explain.reading.source import chains
from catalog.explain.reading.symptoms import Deprecated
from catalog.model.ops.definition import CLASS_KINDS, OpKind
from catalog.query import lifetimes
from catalog.query.ops import Op

_CALLED = frozenset({OpKind.FUNCTION, OpKind.METHOD, *CLASS_KINDS})
_NAME = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*", re.ASCII)
_MOST_NAMES = 30


def deprecated(context: Context, symptom: Deprecated) -> Conclusion:
    """Diagnose only what the catalog records as deprecated too."""
    words = _NAME.findall(symptom.subject)[-_MOST_NAMES:]
    doubt = Doubt(Obstacle.NOT_DEPRECATED, symptom.subject)
    for ops, in_subject in _named(context, words):
        if isinstance(ops, Doubt):
            doubt = ops if in_subject else doubt
            continue
        # In "the `reduce` argument of `MSELoss`", the keyword is meant rather than the op.
        for subject in [*words, *[None] * in_subject]:
            answers = (_answer(context, op, subject) for op in ops)
            if len(found := [each for each in answers if each]) == 1:
                return found
    return doubt


def _named(context: Context, words: list[str]) -> Iterator[tuple[list[Op] | Doubt, bool]]:
    """Yield what the subject names, then what is called in the line that Python shows after it."""
    for word in words:
        if "." in word:
            yield context.written(tuple(word.split("."))), True
    for word in words:
        if "." not in word and ("_" in word or not word[1:].islower()):
            likely = context.likely(widest_paths(context, context.named(word, _CALLED)))
            yield [] if isinstance(likely, Doubt) else likely, True
    for chain in chains(context.message[:600].replace("'", " ").replace('"', " ")):
        if chain.calls:
            yield context.written(chain.names), False


def _answer(context: Context, op: Op, keyword: str | None) -> Diagnosis | None:
    view = context.view
    if keyword:
        answer = lifetimes.parameter_answer(view, op, keyword)
    else:
        answer = lifetimes.op_answer(view, op)
    if not (answer and answer.deprecated):
        return None
    return Diagnosis(
        op,
        Lack.DEPRECATED,
        answer.lifetime,
        subject=keyword,
        replacements=answer.deprecated.deprecation.replacements,
        installed=installed(context, op.project),
        deprecated=answer.deprecated,
    )
