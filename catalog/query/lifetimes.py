"""When an op, or something about it, was there: what `opcat when` and an op's page answer."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from catalog.frameworks.chips import target_key
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import dtype_name, is_dtype
from catalog.model.ops.support import parameters_on, stated_chips
from catalog.model.releases import lifetime
from catalog.model.releases.lifetime import Lifetime
from catalog.query.ops import Op
from catalog.query.view import View


class About(StrEnum):
    OP = "op"
    PARAMETER = "parameter"
    TARGET = "target"
    DTYPE = "dtype"


class Deprecated(NamedTuple):
    lifetime: Lifetime
    deprecation: Deprecation


class Answer(NamedTuple):
    op: Op
    about: About
    lifetime: Lifetime
    claim: Claim
    subject: str = ""
    """The parameter, target or dtype."""
    target: str | None = None
    """For a dtype: the chip."""
    deprecated: Deprecated | None = None
    """Where the newest release that has it deprecates it."""
    removal: Deprecation | None = None
    """What it says, where it now only raises."""
    only_for: tuple[str, ...] = ()
    """For a dtype: the parameters that take it, where others do not."""
    maybe_older: bool = False
    """It came with its kernel, which may have shipped earlier in a part that was not read."""


def answers(view: View, op: Op, name: str | None = None, target: str | None = None) -> list[Answer]:
    """A name may be a parameter, a target and a dtype at once. With `target`, only a dtype."""
    if name is not None and target is not None:
        return list(_dtype_answers(view, op, name, [target]))
    if name is None and target is None:
        return list(filter(None, [op_answer(view, op)]))
    subject = name or target or ""
    found = [
        None if target else parameter_answer(view, op, subject),
        target_answer(view, op, subject),
    ]
    return list(filter(None, found)) or list(
        _dtype_answers(view, op, subject, view.target_names(op))
    )


def concerned(view: View, ops: list[Op], name: str | None, target: str | None) -> list[Op]:
    """Of ops that share a name: a question about a dtype is for those that state any."""
    if name is None or (target is None and not is_dtype(name)):
        return ops
    return [op for op in ops if any(map(stated_chips, _definitions(view, op)))] or ops


def op_answer(view: View, op: Op) -> Answer | None:
    found = view.lifetime(op)
    if found is None:
        return None
    return Answer(
        op,
        About.OP,
        found,
        claim(view, op),
        deprecated=_deprecated(view, op, None),
        removal=removal(view, op),
        maybe_older=_maybe_older(view, op, found),
    )


def parameter_answer(view: View, op: Op, name: str) -> Answer | None:
    found = view.parameter(op, name)
    if found is None:
        return None
    return Answer(
        op, About.PARAMETER, found, claim(view, op), name, None, _deprecated(view, op, name)
    )


def target_answer(view: View, op: Op, name: str) -> Answer | None:
    found = view.target(op, name)
    if found is None:
        return None
    answer = Answer(op, About.TARGET, found, claim(view, op), target_name(view, op, name))
    return answer._replace(maybe_older=_maybe_older(view, op, found))


def dtype_lifetime(
    view: View, op: Op, dtype: str, target: str, parameter: str | None = None
) -> Lifetime | None:
    known = lifetime.known_dtype(view.timeline(op), dtype_name(dtype), target, parameter)
    return lifetime.lifetime(op.project.lineage, known)


def stated_dtypes(view: View, op: Op, target: str) -> list[str]:
    """Every dtype that some release states for the chip."""
    stated = (one for each in _definitions(view, op) for one in parameters_on(each, target))
    return sorted({dtype for each in stated for dtype in each.dtypes})


def ruled_out_in(view: View, op: Op, target: str) -> list[str]:
    """The releases whose source says that it does not run on a target."""
    key = target_key(target)
    return [
        version
        for version, state in view.timeline(op).items()
        if state.definition and key in map(target_key, state.definition.unsupported or ())
    ]


def target_name(view: View, op: Op, text: str) -> str:
    """As the op's sources write it."""
    key = target_key(text)
    return next((each for each in view.target_names(op) if target_key(each) == key), key)


def claim(view: View, op: Op) -> Claim:
    return next((each.claim for each in _definitions(view, op)), Claim.DEFINED)


def removal(view: View, op: Op) -> Deprecation | None:
    return next(filter(None, (s.removal for s in reversed(view.timeline(op).values()))), None)


def never_worked(view: View, op: Op) -> bool:
    """Wherever the catalog has it, it only raises."""
    return view.lifetime(op) is None and removal(view, op) is not None


def _definitions(view: View, op: Op) -> Iterator[Definition]:
    """Newest first."""
    return filter(None, (state.definition for state in reversed(view.timeline(op).values())))


def _dtype_answers(view: View, op: Op, dtype: str, targets: list[str]) -> Iterator[Answer]:
    for target in targets:
        if found := dtype_lifetime(view, op, dtype, target):
            chip = target_name(view, op, target)
            answer = Answer(op, About.DTYPE, found, Claim.DEFINED, dtype_name(dtype), chip)
            newest = view.timeline(op)[found.releases[-1]].definition
            yield answer._replace(
                only_for=_only_for(newest, target, answer.subject) if newest else (),
                maybe_older=_maybe_older(view, op, found),
            )


def _maybe_older(view: View, op: Op, found: Lifetime) -> bool:
    """Most kernels that are new to CANN's repositories come from its closed package."""
    first, timeline = found.spans[0], view.timeline(op)
    before, definition = first.last_absent_in, timeline[first.first_seen_in].definition
    if before is None or definition is None or definition.kind is not OpKind.KERNEL:
        return False
    return timeline[before].definition is None and bool(op.project.release(before).parts)


def _only_for(found: Definition, target: str, dtype: str) -> tuple[str, ...]:
    stated = parameters_on(found, target)
    taking = dict.fromkeys(each.parameter for each in stated if each.takes(dtype) is not False)
    return () if taking.keys() == {each.parameter for each in stated} else tuple(taking)


def _deprecated(view: View, op: Op, parameter: str | None) -> Deprecated | None:
    notices = lifetime.deprecations(view.timeline(op), parameter)
    newest = next(reversed(notices.values()), None)
    known = {version: notice is not None for version, notice in notices.items()}
    found = lifetime.lifetime(op.project.lineage, known)
    return Deprecated(found, newest) if found and newest is not None else None
