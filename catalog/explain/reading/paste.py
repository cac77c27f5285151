"""The errors in a paste, and what else it tells: versions, imports, the chip."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from catalog.explain.reading.cleaning import ERROR_TYPE, clean
from catalog.explain.reading.failures import HANDLED, TRACEBACK, fatal_parts
from catalog.explain.reading.forms import FORMS
from catalog.explain.reading.frames import Frame, frames
from catalog.explain.reading.symptoms import (
    Deprecated,
    DtypeRefused,
    NoKernel,
    NotOnNpu,
    Removed,
    Symptom,
)
from catalog.frameworks import FRAMEWORKS, Framework
from catalog.frameworks.chips import CHIP_IN_TEXT, target_key
from catalog.model.releases.versions import release_name
from catalog.runtime.pacing import paced

# Only the end of a long log is searched for errors, and only so far around each for its parts.
_MOST_OF_A_FORM = 20
_MOST_ERRORS = 10
_MESSAGE_REACH = 700
_TRACEBACK_REACH = 20_000
_LONGEST_QUOTE = 200

_GRAPH_TRACEBACK = "The Traceback of Net Construct Code"
_VERSION = (
    r"""(?:\.__version__| version(?: is)?| ?版本[是为]?)?["']?(?: ?(?:==|[:=]) ?|[ /-])?["'v]?"""
    r"(\d{1,9}\.\d{1,9}\.(?:rc)?\d{1,9}"
    r"(?:[.-]?(?:a|b|rc|alpha|beta|post|dev)\.?\d{1,12}){0,3})"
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
    line: str
    """The line that it is on."""


class _Match(NamedTuple):
    start: int
    end: int
    symptom: Symptom


class Paste:
    def __init__(self, text: str, installed: Mapping[str, str] | None = None) -> None:
        """`installed` has each project's release, and outranks what the text says."""
        self._log = clean(text)
        self.text = self._log.text
        self._fatal = fatal_parts(self._log)
        # A terminal may have wrapped a message anywhere. Positions are the same in both.
        self.flat = self.text.replace("\n", " ")
        self.lower = self.flat.lower()
        self._versions: dict[str, str | None] = dict(installed or {})

    def errors(self) -> list[PastedError]:
        """Return what stopped the program, the last first, or else the warnings."""
        best: dict[Symptom, PastedError] = {}
        for found in paced(sorted(filter(self._counts, self._matches()), key=_order)):
            new = found.symptom not in best
            if (new and len(best) == _MOST_ERRORS) or self._was_handled(found):
                continue
            error = self._error(found)
            # An error is often repeated: by other ranks, in a summary, or when raised again.
            names = set(re.findall(r"\w+(?=['\"(.])", self.flat[found.start : found.end]))
            if new or _shows(error, names):
                best[found.symptom] = error
        if last := self._last_raise:
            best.setdefault(last.symptom, last)
        return list(best.values())

    @property
    def last_error(self) -> str:
        """The line of the error that stopped the program, if one did."""
        return self._last_raise.line if self._last_raise else ""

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
            before = self.text[max(found.start() - 15, 0) : found.start()].lower()
            before = before.rpartition("\n")[2]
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

    def _counts(self, found: _Match) -> bool:
        """Return whether it is part of what stopped the program, or nothing did."""
        if isinstance(found.symptom, Deprecated):
            # As an exception, it ends a traceback that has no other error.
            is_last = not self._fatal or found.end - 1 in self._fatal[0]
            return is_last and not self._last_raise
        for part in self._fatal:
            if found.start in part or found.end - 1 in part:
                all_logged_so = self._log.is_warning(self._fatal[0].start)
                return all_logged_so or not self._log.is_warning(found.start)
        return not self._fatal

    def _error(self, found: _Match) -> PastedError:
        before = self._traceback_before(found.start)
        after = self.text[found.start : found.start + _TRACEBACK_REACH].partition(TRACEBACK)[0]
        in_graph = after.partition(_GRAPH_TRACEBACK)[2]
        shown = [*frames(before), *(frame for frame in frames(in_graph) if frame.file)]
        return PastedError(found.symptom, shown, after.replace("\n", " "), self._line(found))

    def _line(self, found: _Match) -> str:
        """Return the line of a match. Of a long one, that is the part from the error's type on."""
        start, reach = self.text.rfind("\n", 0, found.start) + 1, found.start - _LONGEST_QUOTE // 2
        if start < reach:
            error = ERROR_TYPE.search(self.text, reach, found.end)
            start = error.start() if error else found.start
        end = self.text.find("\n", max(found.end - 1, found.start))
        line = self.flat[start : end if end >= 0 else None]
        return f"{line[:_LONGEST_QUOTE]}..." if line[_LONGEST_QUOTE:] else line

    def _traceback_before(self, position: int) -> str:
        """What stands between the error before this one and this one's type."""
        text = self.text[max(position - _TRACEBACK_REACH, 0) : position]
        prompt, header, text = text.rpartition(TRACEBACK)
        if errors := list(ERROR_TYPE.finditer(text)):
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
        between, _, following = after.partition(TRACEBACK)
        if HANDLED not in between:
            return False
        caught = frames(self._traceback_before(found.start))
        start = found.end + len(between) + len(TRACEBACK)
        handler = frames(self.text[start : start + len(following.partition(TRACEBACK)[0])])
        if not (caught and handler and handler[-1].source.startswith("raise ")):
            return True
        return all(each[:2] != handler[-1][:2] for each in caught[:2])

    @cached_property
    def _last_raise(self) -> PastedError | None:
        """A function that only raises may say so in any words."""
        part = self._fatal[-1] if self._fatal else range(len(self.text))
        found = ERROR_TYPE.finditer(self.text, max(part.start - 80, 0), part.stop)
        errors = list(filter(self._counts, (_Match(*each.span(), Removed()) for each in found)))
        return self._error(errors[-1]) if errors else None


def _order(found: _Match) -> tuple[bool, int]:
    """CANN follows a refused dtype with the news that there is no kernel, which says less."""
    aside = _MESSAGE_REACH * 2 * isinstance(found.symptom, NoKernel)
    lead = _MESSAGE_REACH * isinstance(found.symptom, DtypeRefused)
    return isinstance(found.symptom, NotOnNpu | Deprecated), aside - lead - found.start


def _shows(error: PastedError, names: set[str]) -> bool:
    """Whether its frames have the code that the error is about."""
    code = (frame.source for frame in error.frames if not ERROR_TYPE.search(frame.source))
    return any(not names.isdisjoint(re.findall(r"\w+", line)) for line in code)
