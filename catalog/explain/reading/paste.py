"""The errors in a paste, and what else it tells: versions, imports, the chip."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from catalog.explain.reading.cleaning import clean
from catalog.explain.reading.forms import FORMS
from catalog.explain.reading.frames import Frame, frames
from catalog.explain.reading.symptoms import DtypeRefused, NoKernel, NotOnNpu, Removed, Symptom
from catalog.frameworks import FRAMEWORKS, Framework
from catalog.frameworks.chips import CHIP_IN_TEXT, target_key
from catalog.model.releases.versions import release_name
from catalog.runtime.pacing import paced

# Only the end of a long log is searched for errors, and only so far around each for its parts.
_MOST_OF_A_FORM = 20
_MOST_ERRORS = 10
_MESSAGE_REACH = 700
_TRACEBACK_REACH = 20_000

_TRACEBACK = "Traceback (most recent call last)"
_HANDLED = "During handling of the above exception"
_GRAPH_TRACEBACK = "The Traceback of Net Construct Code"
_ERROR_TYPE = re.compile(r"(?<![\w.'\"])[\w.]{0,80}(?:Error|Exception): ")
_VERSION = (
    r"""(?:\.__version__| version(?: is)?| ?版本[是为]?)?["']?(?: ?(?:==|[:=]) ?|[ /-])?["'v]?"""
    r"(\d{1,9}\.\d{1,9}\.(?:rc)?\d{1,9}(?:[.-]?[a-z]{1,5}\.?\d{1,12}){0,3})"
)
_WISHED_FOR = re.compile(r"\b(requires?|needs?|to|since|least|works?|worked|fine|from)\b")
_IMPORT = re.compile(r"(?m)^(?:❱ )?(?:\d+ )?(?:from ([\w.]+) )?import ([\w., ]+)$")


class PastedError(NamedTuple):
    """One error."""

    symptom: Symptom
    frames: list[Frame]
    """Outermost first."""
    message: str
    """From where it was recognised, with what follows."""


class _Match(NamedTuple):
    start: int
    end: int
    symptom: Symptom


class Paste:
    def __init__(self, text: str) -> None:
        self.text = clean(text)
        # A terminal may have wrapped a message anywhere. Positions are the same in both.
        self.flat = self.text.replace("\n", " ")
        self.lower = self.flat.lower()
        self._versions: dict[str, str | None] = {}

    def errors(self) -> list[PastedError]:
        """Return the errors that were not handled, the last first, and then the warnings."""
        best: dict[Symptom, PastedError] = {}
        for found in paced(sorted(self._matches(), key=_order)):
            new = found.symptom not in best
            if (new and len(best) == _MOST_ERRORS) or self._was_handled(found):
                continue
            error = self._error(found)
            # An error is often repeated: by other ranks, in a summary, or when raised again.
            names = set(re.findall(r"\w+(?=['\"(.])", self.flat[found.start : found.end]))
            if new or _shows(error, names):
                best[found.symptom] = error
        if last := self._last_raise():
            best.setdefault(last.symptom, last)
        return list(best.values())

    def version_of(self, project: str) -> str | None:
        """The release that the paste says is installed, if it names just one."""
        if project not in self._versions:
            named = set(self._versions_named(project))
            self._versions[project] = named.pop() if len(named) == 1 else None
        return self._versions[project]

    @cached_property
    def chip(self) -> str | None:
        """If it names just one. People write `Ascend910B` for the family, not the old device."""
        chips = {target_key(each.lower()) for each in CHIP_IN_TEXT.findall(self.flat)}
        return chips.pop() if len(chips) == 1 else None

    @cached_property
    def imports(self) -> dict[str, str]:
        """What the names stand for that the code in the paste imports."""
        bound = {}
        for module, names in paced(_IMPORT.findall(self.text)):
            for each in names.split(","):
                name, _, alias = each.strip().partition(" as ")
                if module or alias:
                    bound[alias or name] = f"{module}.{name}" if module else name
        return bound

    def _versions_named(self, project: str) -> Iterator[str]:
        framework = FRAMEWORKS.get(project) or Framework(project, package=project)
        spelt = "[-_]".join(map(re.escape, project.split("-")))
        name = f"(?:{'|'.join([spelt, *framework.also_called])})"
        for found in paced(re.finditer(rf"(?<![a-z\d_-]){name}{_VERSION}", self.lower)):
            before = self.lower[max(found.start() - 15, 0) : found.start()]
            # The folder of an environment often outlives the release that it was named for.
            in_path = before.endswith(("/", "\\")) and framework.package
            egg = self.lower.startswith(("-py", "+", ".dist-info"), found.end())
            if (egg or not in_path) and not _WISHED_FOR.search(before):
                yield release_name(found[1])

    def _matches(self) -> Iterator[_Match]:
        taken: list[tuple[int, int]] = []
        for form in FORMS:
            place = len(self.flat)
            for _ in paced(range(_MOST_OF_A_FORM)):
                if (place := self.flat.rfind(form.cue, 0, place)) < 0:
                    break
                if any(start <= place < end for start, end in taken):
                    continue
                reach = max(place - _MESSAGE_REACH, 0), place + _MESSAGE_REACH
                for found in form.regex.finditer(self.flat, *reach):
                    if found.start("cue") == place:
                        taken.append(found.span())
                        yield _Match(*found.span(), form.symptom(found))

    def _error(self, found: _Match) -> PastedError:
        before = self._traceback_before(found.start)
        after = self.text[found.start : found.start + _TRACEBACK_REACH].partition(_TRACEBACK)[0]
        in_graph = after.partition(_GRAPH_TRACEBACK)[2]
        shown = [*frames(before), *(frame for frame in frames(in_graph) if frame.file)]
        return PastedError(found.symptom, shown, after.replace("\n", " "))

    def _traceback_before(self, position: int) -> str:
        """What stands between the error before this one and this one's type."""
        text = self.text[max(position - _TRACEBACK_REACH, 0) : position]
        prompt, header, text = text.rpartition(_TRACEBACK)
        if errors := list(_ERROR_TYPE.finditer(text)):
            # Of errors in a row, or of one that quotes another, the first has the frames.
            last_frame = max(text.rfind("File "), text.rfind(".py"), 0)
            own = next((each for each in errors if each.start() > last_frame), None)
            earlier = [each.end() for each in errors if each.end() < last_frame]
            text = text[max(earlier, default=0) : own.start() if own else None]
        if header and ("<stdin>" in text or "<string>" in text):
            return f"{prompt}\n{text}"
        return text

    def _was_handled(self, found: _Match) -> bool:
        """Caught, and followed by an error of its own rather than by the same in other words."""
        after = self.flat[found.end : found.end + 2 * _TRACEBACK_REACH]
        between, _, following = after.partition(_TRACEBACK)
        if _HANDLED not in between:
            return False
        caught = frames(self._traceback_before(found.start))
        start = found.end + len(between) + len(_TRACEBACK)
        handler = frames(self.text[start : start + len(following.partition(_TRACEBACK)[0])])
        if not (caught and handler and handler[-1].source.startswith("raise ")):
            return True
        return all(each[:2] != handler[-1][:2] for each in caught[:2])

    def _last_raise(self) -> PastedError | None:
        """A function that only raises may say so in any words."""
        tail = max(len(self.text) - _TRACEBACK_REACH, 0)
        errors = [each.start() for each in _ERROR_TYPE.finditer(self.text, tail)]
        return self._error(_Match(errors[-1], errors[-1], Removed())) if errors else None


def _order(found: _Match) -> tuple[bool, int]:
    """CANN follows a refused dtype with the news that there is no kernel, which says less."""
    aside = _MESSAGE_REACH * 2 * isinstance(found.symptom, NoKernel)
    lead = _MESSAGE_REACH * isinstance(found.symptom, DtypeRefused)
    return isinstance(found.symptom, NotOnNpu), aside - lead - found.start


def _shows(error: PastedError, names: set[str]) -> bool:
    """Whether its frames have the code that the error is about."""
    code = (frame.source for frame in error.frames if not _ERROR_TYPE.search(frame.source))
    return any(not names.isdisjoint(re.findall(r"\w+", line)) for line in code)
