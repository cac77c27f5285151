"""A row of the table of op states, and the term by which a name is found there."""

from functools import lru_cache
from typing import NamedTuple

from catalog.model.log.payloads import StoredEntry
from catalog.model.log.sharing import is_public_member
from catalog.model.ops.paths import folded, short_name, written_path

_LONGEST_TERM = 200


class OpRow(NamedTuple):
    position: int
    snapshot: int
    project: str
    path: str
    term: str
    digest: str | None
    kind: str | None
    public: bool | None
    members_at: str | None

    @property
    def state(self) -> StoredEntry | None:
        return StoredEntry(self.digest, bool(self.public), self.members_at) if self.digest else None


def shared_row(path: str, name: str, cls: OpRow, member: OpRow) -> OpRow:
    """A member's row as it reads under another path of its class."""
    position, snapshot, project, _, named, digest, kind, _, _ = member
    public = is_public_member(name, cls.public)
    return OpRow(position, snapshot, project, path, named, digest, kind, public, None)


@lru_cache(maxsize=2**15)
def term(name: str) -> str:
    """A name as search and lookup find it."""
    return folded(name)[:_LONGEST_TERM].encode(errors="replace").decode().replace("\0", "")


def path_term(path: str) -> str:
    return term(short_name(written_path(path)))
