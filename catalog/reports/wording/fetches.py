"""What `--fetch` says as it goes, and how to ask for it."""

import shlex
from collections.abc import Sequence

from catalog.model.text import counted

NO_LEAD = "Nothing was found to search: name the package that raised the error with --project."
OTHER_DISTRIBUTION = "Unless that is your own code, name its distribution with --project."
_LONGEST_COMMAND = 300


def advice(purpose: str, arguments: Sequence[str]) -> str:
    """Return the command with `--fetch`, spelt out unless it holds a whole traceback."""
    command = " ".join(map(_quoted, ["opcat", arguments[0], "--fetch", *arguments[1:]]))
    is_short = len(command) <= _LONGEST_COMMAND and command.isprintable()
    return f"To {purpose}, run{f': {command}' if is_short else ' the same command with --fetch.'}"


def _quoted(word: str) -> str:
    """Errors are full of apostrophes, which `shlex` makes hard to read."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)


def reading(project: str, version: str) -> str:
    return f"Reading {project} {version}"


def progress(number: int, releases: int) -> str:
    return f"({number} so far, of {counted(releases, 'release')})"


def passed_over(project: str, version: str, cause: str) -> str:
    return f"{project} {version} is passed over: {cause}"


def none_works(project: str, read: int, releases: int) -> str:
    return (
        f"warning: none of the {read} releases of {project} that were sampled is known to work; "
        f"one of the other {releases - read} may"
    )


def wrong_distribution(project: str, package: str) -> str:
    return f"{project} on the index has no package {package}. {OTHER_DISTRIBUTION}"


def not_on_index(project: str) -> str:
    return f"{project} is not fetched: no package index has it"


def private_catalog(file: str) -> str:
    return f"The catalog is pulled or read-only, so --fetch uses a copy of it: {file}"
