"""How much opcat will read. Each limit is far above what real releases need."""

from catalog.model.errors import BadInput

MIB = 1 << 20

WHEEL_BYTES = 16_384 * MIB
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


def check_unpacked(package: str, sizes: dict[str, int]) -> None:
    for path, size in sizes.items():
        check_size(f"{package}: {path}", size, FILE_BYTES)
    check_size(f"{package}: its unpacked source", sum(sizes.values()), UNPACKED_BYTES)
