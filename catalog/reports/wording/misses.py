"""Why a question about an op has no lifetime for an answer."""

from difflib import get_close_matches

from catalog.frameworks.chips import is_chip, target_key
from catalog.model.ops.dtypes import dtype_name, is_dtype
from catalog.query import lifetimes
from catalog.query.ops import Op
from catalog.query.stack.neighbours import kernels_below
from catalog.query.view import View
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.lifetimes import refusal


def miss(view: View, op: Op, name: str | None, target: str | None) -> str:
    subject = f"{op.path} ({op.project.name})"
    if view.lifetime(op) is None:
        return _never_worked(view, op, subject)
    if name and (target or (is_dtype(name) and view.target_names(op))):
        return _no_such_dtype(view, op, subject, dtype_name(name), target)
    name = name or target or ""
    if ruled_out := lifetimes.ruled_out_in(view, op, name):
        chip = lifetimes.target_name(view, op, name)
        return f"The docs of {subject} rule out {chip}, in {versions(ruled_out)}."
    if is_chip(name) and any(map(is_chip, view.target_names(op))):
        stated = ", ".join(view.target_names(op))
        return f"{subject} is not stated for {target_key(name)}; only for {stated}."
    known = [*view.parameter_names(op), *view.target_names(op)]
    by_lower = {each.lower(): each for each in known}
    if near := get_close_matches(name.lower(), by_lower, n=1):
        hint = f"; did you mean {by_lower[near[0]]}?"
    else:
        hint = f"; it has had {', '.join(known)}." if known else "."
    return f"{subject} is not known to have had a parameter or target {name}{hint}"


def _never_worked(view: View, op: Op, subject: str) -> str:
    removal = lifetimes.removal(view, op)
    if removal is None:
        return f"{subject} is in no recorded release."
    raising = versions(version for version, state in view.timeline(op).items() if state.removal)
    return f"{subject} works in no recorded release: in {raising} it only raises{refusal(removal)}"


def _no_such_dtype(view: View, op: Op, subject: str, dtype: str, target: str | None) -> str:
    """What a source does not state is never called unsupported."""
    stated = [chip for chip in view.target_names(op) if lifetimes.stated_dtypes(view, op, chip)]
    chip = target and lifetimes.target_name(view, op, target)
    if not stated:
        kernels = kernels_below(view, op)
        way = f" Ask about a kernel that it may run: {', '.join(kernels)}." if kernels else ""
        return f"No source states the dtypes of {subject}.{way}"
    if chip is None:
        return f"{subject} takes {dtype} on none of the chips stated: {', '.join(stated)}."
    if chip not in stated:
        return f"The dtypes of {subject} on {chip} are not stated; only on {', '.join(stated)}."
    taken = ", ".join(lifetimes.stated_dtypes(view, op, chip))
    return f"No release states {dtype} for {subject} on {chip}, where it has taken {taken}."
