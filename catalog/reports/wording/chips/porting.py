"""The porting report, in words."""

from collections import Counter
from collections.abc import Iterator

from catalog.check.report import Fallback, Porting, Unsupported
from catalog.model.text import counted
from catalog.query.stack.steps import Route
from catalog.query.stack.support import Extent
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.chips.dtypes import refusal_of
from catalog.reports.wording.stacks import commands_to_add, release_name, substitution

_ROUTES = {
    Route.NATIVE: "native",
    Route.COMPOSED: "composed from others",
    Route.CPU_FALLBACK: "on the CPU",
    None: "not known",
}


def fallback(path: str, found: Fallback) -> str:
    later = found.implemented_in
    return (
        f"{path} falls back to the CPU: {release_name(found.backend)} does not implement "
        f"{versions(found.schemas)}" + (f"; {release_name(later)} does" if later else "")
    )


def unsupported(path: str, found: Unsupported) -> str:
    refusal, chip, dtype = found
    verb = "does not" if refusal.extent is Extent.EVERY else "may not"
    sentences = [f"{path} {verb} {f'take {dtype}' if dtype else 'run'} on {chip}."]
    sentences += (refusal_of(each, chip) for each in refusal.refusing[:3])
    if refusal.taking:
        sentences.append(f"Calls that reach {versions([e.op.path for e in refusal.taking])} work.")
    if refusal.listed_in:
        sentences.append(f"The docs of {release_name(refusal.listed_in)} still list the chip.")
    if refusal.mended_in:
        sentences.append(f"{release_name(refusal.mended_in)} mends that.")
    return " ".join(sentences)


def summary(porting: Porting) -> Iterator[str]:
    counts = Counter(each.route for each in porting.ops.values())
    shares = ", ".join(f"{counts[route]:,} {words}" for route, words in _ROUTES.items())
    releases = ", ".join(map(release_name, porting.layers.chosen.values()))
    yield f"On {porting.chip}, with {releases}: {counted(len(porting.ops), 'op')}; {shares}."
    stated = sum(each.stated for each in porting.ops.values())
    question = f"take {porting.dtype} there" if porting.dtype else "run there"
    yield f"For {stated:,} of them a source says whether they {question}."
    yield from map(substitution, porting.layers.substitutes)
    for project in porting.lacking:
        yield f"The catalog lacks {project}. To add it: {'; '.join(commands_to_add(project))}"


def routes(porting: Porting) -> Iterator[str]:
    for path, each in porting.ops.items():
        unstated = each.route is Route.NATIVE and not each.stated
        yield f"{path}: {_ROUTES[each.route]}{'; not stated for the chip' * unstated}"
