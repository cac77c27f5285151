"""Names of projects and releases, and the order of releases."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import Version

VersionKey = tuple[Any, ...]


def project_name(text: str) -> str:
    """`torch_npu` and `Torch-NPU` are the project `torch-npu`."""
    return canonicalize_name(text.strip())


@lru_cache(maxsize=4096)
def pep440(version: str) -> Version | None:
    try:
        return Version(version)
    except ValueError:  # InvalidVersion, or a number too long to convert.
        return None


def release_name(text: str) -> str:
    """`v2.7.1` is the release `2.7.1`."""
    parsed = pep440(text)
    return str(parsed) if parsed else re.sub(r"^[vV](?=\d)", "", text.strip())


@lru_cache(maxsize=4096)
def version_key(version: str) -> VersionKey:
    """Orders by PEP 440, and other versions naturally. Equal for `2.7` and `2.7.0`."""
    parsed = pep440(version)
    if parsed:
        return (parsed.epoch, _trimmed(parsed.release), 1, parsed)
    version = release_name(version)
    leading = re.match(r"[0-9]{1,18}(\.[0-9]{1,18})*", version)
    numbers = tuple(map(int, leading[0].split("."))) if leading else ()
    pieces = re.split(r"([0-9]{1,18})", version)
    natural = tuple(int(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    return (0, _trimmed(numbers), 0, natural, version)


def _trimmed(numbers: tuple[int, ...]) -> tuple[int, ...]:
    while numbers and numbers[-1] == 0:
        numbers = numbers[:-1]
    return numbers


def without_local(version: str) -> str:
    parsed = pep440(version)
    return parsed.public if parsed else version


def skipped_numbers(lower: str, higher: str) -> Iterator[str]:
    """Yield the versions that counting from one to the other passes: 2.2.0 from 2.1.2 to 2.3.0."""
    low, high = pep440(lower), pep440(higher)
    if low is None or high is None or low.epoch != high.epoch:
        return
    width = max(len(low.release), len(high.release))
    start, end = ([*each.release, *[0] * (width - len(each.release))] for each in (low, high))
    epoch = f"{high.epoch}!" if high.epoch else ""

    def counted() -> Iterator[str]:
        yield low.base_version
        for place in range(width):
            first = start[place] + 1 if start[:place] == end[:place] else 1
            for number in range(first, end[place] + 1):
                numbers = [*end[:place], number, *[0] * (width - place - 1)]
                yield epoch + ".".join(map(str, numbers))
        if high.pre:
            first = low.pre[1] + 1 if start == end and low.pre and low.pre[0] == high.pre[0] else 1
            yield from (f"{high.base_version}{high.pre[0]}{n}" for n in range(first, high.pre[1]))
        elif high.post:
            first = low.post + 1 if start == end and low.post else 1
            yield from (f"{high.base_version}.post{n}" for n in range(first, high.post))

    yield from (each for each in counted() if low < Version(each) < Version(high.public))
