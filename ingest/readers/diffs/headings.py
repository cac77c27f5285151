"""Whether the text after `@@` can be believed to name the class that a hunk is in.

By default it is the last unindented line above the hunk. With `*.py diff=python`, git writes the
last `class` or `def` line at any depth, without its indent: perhaps a nested class that has
ended. Nothing in a diff says which of the two it is.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ingest.readers.diffs.parsing import OLD, FileDiff, Hunk

_DEFINITION = re.compile(r"\s*(?:class|(?:async\s+)?def)\s+(\w+)")
_METHOD = re.compile(r"(?:async\s+)?def\s+\w+\(\s*(?:self|cls)\b")
_IN_A_FUNCTION = re.compile(
    r"\s{5,}(?:return\b|yield\b|raise\b|self\.|super\()|\t\t+(?:return|self)\b"
)


def without_doubtful_headings(files: Sequence[FileDiff]) -> tuple[list[FileDiff], int]:
    """For a diff that git made. Also returns how many hunks have lost their class."""
    if any(_shows_default(file) for file in files):
        return list(files), 0
    hunks = [hunk for file in files for hunk in file.hunks]
    if any(map(_starts_in_method, hunks)) and not any(_METHOD.match(h.heading) for h in hunks):
        return list(files), 0
    checked = [file._replace(hunks=list(_confirmed(file.hunks))) for file in files]
    after = [hunk for file in checked for hunk in file.hunks]
    return checked, sum(a != b and _has_member(a) for a, b in zip(hunks, after, strict=True))


def _shows_default(file: FileDiff) -> bool:
    """Whether some heading is one that git's rule for Python could not have chosen."""
    passed_over = None
    for hunk in file.hunks:
        if hunk.heading and (hunk.heading == passed_over or not _DEFINITION.match(hunk.heading)):
            return True
        shown = [line.strip() for line in hunk.text(OLD) if _DEFINITION.match(line)]
        repeated = any(line.startswith(hunk.heading) for line in shown)
        is_class = hunk.heading.startswith("class")
        passed_over = hunk.heading if shown and is_class and not repeated else None
    return False


def _starts_in_method(hunk: Hunk) -> bool:
    """The rule for Python would name that method, unless the class is a local of it."""
    named = _DEFINITION.match(hunk.heading)
    if not named or not hunk.heading.startswith("class"):
        return False
    lead = list(takewhile(lambda line: not _DEFINITION.match(line), hunk.text(OLD)))
    return any(map(_IN_A_FUNCTION.match, lead)) and not any(named[1] in line for line in lead)


def _confirmed(hunks: Sequence[Hunk]) -> Iterator[Hunk]:
    """A class is at the top level if an earlier hunk shows it there."""
    last_class = ""
    for hunk in hunks:
        doubtful = hunk.heading.startswith("class") and not last_class.startswith(hunk.heading)
        yield hunk._replace(heading="") if doubtful else hunk
        last_class = next((x for x in hunk.text(OLD)[::-1] if x.startswith("class")), last_class)


def _has_member(hunk: Hunk) -> bool:
    lead = takewhile(lambda line: not line[:1].strip(), (text for _, text in hunk.lines))
    return any(map(_DEFINITION.match, lead))
