"""Writing a log into a folder. The checkpoint comes last, so a reader never sees half of it."""

import gzip
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from catalog.model.errors import BadInput, Tampered
from catalog.model.log.events import Checkpoint
from catalog.store.audit.exporting import act_lines
from catalog.store.audit.walking import CheckedAct, stored_acts
from catalog.store.db import dialects
from catalog.store.db.database import Database
from catalog.store.mirror import site
from catalog.store.mirror.signing import sign
from catalog.store.mirror.site import CHECKPOINT_FILE, Listing, Segment
from catalog.store.read import queries

_EVENTS_A_SEGMENT = 50_000
"""A segment ends with the act that reaches this, so that no one file is very large."""
_LOCK_SECONDS = 10


class Published(NamedTuple):
    new_events: int
    head: Checkpoint


def publish(database: Database, folder: Path, key: Path) -> Published:
    """Begins again whenever another publish into the folder ends first."""
    while (published := _try_publishing(database, folder, key)) is None:
        pass
    return published


def _try_publishing(database: Database, folder: Path, key: Path) -> Published | None:
    # Read before the log, so that the log has all that another publish of it had.
    before = _checkpoint_in(folder)
    with database.frozen() as connection, dialects.any_text(connection):
        head = queries.checkpoint(connection)
        if head is None:
            raise BadInput("the catalog is empty: there is nothing to publish")
        kept = [] if before is None else _published_before(connection, folder, before, head)
        done = kept[-1].last if kept else 0
        (folder / "log").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".publishing-", dir=folder) as name:
            staging = Path(name)
            (staging / "log").mkdir()
            new = list(_new_segments(connection, done, staging)) if done < head.position else []
            line = site.signed_line(Listing(site.SITE_VERSION, [*kept, *new]))
            (staging / CHECKPOINT_FILE).write_bytes(line + sign(line, key))
            files = [*(each.file for each in new), CHECKPOINT_FILE]
            for file in files:
                _flush(staging / file)
            with _locked(folder):
                if _checkpoint_in(folder) != before:
                    return None
                for file in files:
                    (staging / file).replace(folder / file)
    return Published(head.position - done, head)


def _checkpoint_in(folder: Path) -> bytes | None:
    try:
        return (folder / CHECKPOINT_FILE).read_bytes()
    except FileNotFoundError:
        return None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold a lock file, as git does: that also works where machines share the folder."""
    lock, deadline = folder / ".publishing.lock", time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            lock.touch(exist_ok=False)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise BadInput(f"{lock} exists; if no other publish runs, delete it") from None
            time.sleep(0.05)
    try:
        yield
    finally:
        lock.unlink()


def _published_before(
    connection: Connection, folder: Path, checkpoint: bytes, head: Checkpoint
) -> list[Segment]:
    """Up to the first segment that is lost or damaged, from which all is written again."""
    refused = f"{folder} is left as it is"
    try:
        listing = site.read_listing(site.split_checkpoint(checkpoint)[0])
    except Tampered as error:
        raise Tampered(f"{refused}: {error}\nDelete that file to publish afresh.") from None
    position, published = listing.checkpoint
    if position > head.position:
        raise Tampered(
            f"{refused}: it holds {position:,} events, but this catalog only {head.position:,}"
        )
    if queries.hashes(connection, position, position)[position] != published:
        raise Tampered(f"{refused}: its history forks from this catalog's; use another folder")
    return list(takewhile(lambda each: each.is_at(folder / each.file), listing.segments))


def _new_segments(connection: Connection, done: int, staging: Path) -> Iterator[Segment]:
    """The whole log is checked on the way, since the signature vouches for all of it."""
    with closing(stored_acts(connection)) as every_act:
        acts = dropwhile(lambda each: each.act.events[-1].position <= done, every_act)
        for first in acts:
            yield _write_segment(chain([first], acts), staging)


def _write_segment(acts: Iterator[CheckedAct], staging: Path) -> Segment:
    draft, count = staging / "segment", 0
    with gzip.GzipFile(draft, "wb", compresslevel=6, mtime=0) as file:
        for act, introduced in acts:
            file.write("".join(act_lines(act, introduced)).encode())
            count, last = count + len(act.events), act.events[-1]
            if count >= _EVENTS_A_SEGMENT:
                break
    segment = Segment(last.position, last.hash, site.file_digest(draft), draft.stat().st_size)
    draft.rename(staging / segment.file)
    return segment


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
