"""Taking what is new from a published log: all of it, or nothing."""

import gzip
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlalchemy import Connection

from catalog.model.errors import BadInput, Tampered
from catalog.model.log.events import Checkpoint
from catalog.store.audit.export_lines import bounded_lines
from catalog.store.audit.importing import Imported, continue_log
from catalog.store.db.database import Database
from catalog.store.mirror import site
from catalog.store.mirror.fetching import Site
from catalog.store.mirror.signing import check_signature, public_keys
from catalog.store.mirror.site import CHECKPOINT_FILE, Listing, Segment
from catalog.store.read import queries
from catalog.store.write.appending import LONGEST_RECORD
from catalog.store.write.origin import set_origin

_MOST_EXPANSION = 200
"""Real segments unpack to about ten times their size; gzip can reach a thousand."""
_SHORTEST_LINE = 100
"""Every line has a hash, so a shorter one counts as this long."""


def pull(database: Database, url: str, signer: Path) -> Imported:
    origin, keys = Site(url), public_keys(signer)
    try:
        listing = _signed_listing(origin, keys)
        with database.reading() as connection:
            wanted = _missing_segments(connection, listing)
        with tempfile.TemporaryDirectory(prefix="opcat-") as folder:
            # Fetched first, so that ingests do not wait for the network.
            files = [_fetch(origin, segment, Path(folder)) for segment in wanted]
            with database.appending() as connection:
                _missing_segments(connection, listing)  # The catalog may have grown meanwhile.
                set_origin(connection, origin.name)
                return continue_log(connection, _lines(files), listing.checkpoint)
    except Tampered as error:
        raise Tampered(f"{origin.name} is refused: {error}\nNothing was pulled.") from None


def _signed_listing(origin: Site, keys: list[str]) -> Listing:
    try:
        content = b"".join(origin.chunks(CHECKPOINT_FILE, site.LONGEST_CHECKPOINT))
    except (FileNotFoundError, NotADirectoryError):
        raise BadInput(
            f"{origin.name} has no {CHECKPOINT_FILE}; name the folder that `opcat publish` wrote"
        ) from None
    line, signature = site.split_checkpoint(content)
    check_signature(line, signature, keys)
    return site.read_listing(line)


def _missing_segments(connection: Connection, listing: Listing) -> list[Segment]:
    head = queries.checkpoint(connection)
    held = head.position if head else 0
    shared = [each.checkpoint for each in listing.segments if each.last <= held]
    if shared and not _holds(connection, shared[-1]):
        raise Tampered(
            f"its history forks from this catalog's, at or before position {shared[-1].position}; "
            "to follow it, pull into an empty catalog"
        )
    if listing.checkpoint.position < held:
        raise Tampered(
            f"its checkpoint is older than this catalog: it ends at {listing.checkpoint.position}, "
            f"and the catalog at {held}"
        )
    return listing.segments[len(shared) :]


def _holds(connection: Connection, checkpoint: Checkpoint) -> bool:
    position = checkpoint.position
    return queries.hashes(connection, position, position).get(position) == checkpoint.hash


def _fetch(origin: Site, segment: Segment, folder: Path) -> Path:
    copy = folder / segment.sha256
    try:
        with copy.open("wb") as file:
            file.writelines(origin.chunks(segment.file, segment.size))
    except FileNotFoundError:
        raise Tampered(f"{segment.file} is missing") from None
    if not segment.is_at(copy):
        fault = "truncated" if copy.stat().st_size < segment.size else "altered"
        raise Tampered(f"{segment.file} is {fault}: it does not match the signed checkpoint")
    return copy


def _lines(files: Sequence[Path]) -> Iterator[str]:
    left = 2 * LONGEST_RECORD + _MOST_EXPANSION * sum(file.stat().st_size for file in files)
    for file in files:
        try:
            with gzip.open(file, "rt", encoding="ascii", errors="replace") as text:
                for line in bounded_lines(text):
                    left -= max(len(line), _SHORTEST_LINE)
                    if left < 0:
                        raise Tampered(f"it unpacks to over {_MOST_EXPANSION} times its size")
                    yield line
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Tampered(f"a segment cannot be unpacked: {error}") from None
