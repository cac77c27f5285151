"""How much opcat will read. Each limit is far above what real releases need."""

from collections.abc import Mapping

from catalog.model.errors import BadInput

MIB = 1 << 20

ARCHIVE_BYTES = 16_384 * MIB
ZIP_DIRECTORY_BYTES = 32 * MIB
MEMBERS = 200_000
NESTING = 64
FILE_BYTES = 64 * MIB
"""One document, or one file of a package once unpacked."""
UNPACKED_BYTES = 512 * MIB
"""All that is read from one package. Compiled code is never read, so it does not count."""
INDEX_PAGE_BYTES = 64 * MIB


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(f"{what} is larger than the limit of {limit // MIB:,} MiB")


def check_member_count(package: str, count: int) -> None:
    if count > MEMBERS:
        raise BadInput(f"{package} has more files than the limit of {MEMBERS:,}")


def check_nesting(package: str, path: str) -> None:
    if path.count("/") > NESTING:
        raise BadInput(f"{package}: {path[:60]}... is deeper than the limit of {NESTING} folders")


def check_member_path(archive: str, path: str) -> None:
    check_nesting(archive, path)
    if path.startswith("/") or "/../" in f"/{path}/":
        raise BadInput(f"{archive}: the member {path} lies outside the wheel or sdist")


def damaged(archive: str, complaint: str, error: Exception) -> BadInput:
    return BadInput(
        f"{archive} {complaint} ({str(error) or 'it ends early'}); "
        "if it was cut short or garbled in transfer, fetch it again"
    )


class UnpackBudget:
    """What may still be unpacked from one package, over all the rounds in which it is read."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._spent = 0

    def spend(self, sizes: Mapping[str, int]) -> None:
        for path, size in sizes.items():
            check_size(f"{self._package}: {path}", size, FILE_BYTES)
        self._spent += sum(sizes.values())
        check_size(f"{self._package}: its unpacked source", self._spent, UNPACKED_BYTES)
