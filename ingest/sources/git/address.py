"""`REPO[#REF]`, and keeping the secrets that a URL may hold out of messages and the log."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from catalog.model.errors import BadInput
from catalog.model.text import printable

GIT_PREFIX = "git:"

_URL = re.compile(r"(?P<scheme>\w[\w+.-]*://)(?:(?P<secret>.*)@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)")
_SCP_LIKE = re.compile(r"(?P<scheme>)(?:(?P<secret>[^/]*)@)?(?P<host>[^/:]{2,}:)(?P<path>[^?#]*)")
_BROKEN_LOGIN = re.compile(r"[^/:]*:(?!\d+/).*[/?#]|[^/]*@")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_UP_TO_REF = re.compile(r"\w[\w+.-]*://(?:[^/#]*@)?(?:[^/:#@]*|\[[\w:.]+\])(?::\d*)?/[^#]*")


class Address(NamedTuple):
    repository: str
    ref: str | None

    @property
    def is_remote(self) -> bool:
        return self._url is not None

    @property
    def shown(self) -> str:
        url = self._url
        return GIT_PREFIX + printable(
            "".join(url.group("scheme", "host", "path")) if url else self.repository
        )

    @property
    def name(self) -> str:
        """The last part of its path, which is all that the log keeps."""
        url = self._url
        path = url["path"] if url else os.path.abspath(self.repository).replace(os.sep, "/")
        name = path.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2]
        return printable(name) or "repository"

    def check(self) -> None:
        if self.repository.startswith("-") or (self.ref or "").startswith("-"):
            raise BadInput("neither the REPO nor the REF of a git source may start with -")
        if _CONTROL.search(f"{self.repository}{self.ref}"):
            raise BadInput("the REPO or the REF has characters that cannot be printed")
        # git would take a part of the password for the name of a host, and look that up.
        if (url := self._url) and url["scheme"] and _BROKEN_LOGIN.match(url["secret"] or ""):
            raise BadInput("special characters in a password must be percent-encoded")

    def redacted(self, message: str) -> str:
        url = self._url
        if url is None:
            return message
        message = message.replace(self.repository, self.shown.removeprefix(GIT_PREFIX))
        pieces = re.split(r"[:/@?#]", f"{url['secret'] or ''}?{self.repository[url.end() :]}")
        secrets = {each for piece in pieces for each in (piece, unquote(piece))} - {"", "git"}
        for secret in sorted(secrets, key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return message

    @property
    def _url(self) -> re.Match[str] | None:
        if os.path.exists(self.repository):
            return None
        return _URL.match(self.repository) or _SCP_LIKE.match(self.repository)


def address_in(argument: str) -> Address:
    # git's own protocol needs no second prefix.
    text = argument if argument.startswith("git://") else argument.removeprefix(GIT_PREFIX)
    repository = _repository_in(text)
    ref = text[len(repository) + 1 :]
    if not repository or (text.endswith("#") and repository != text):
        raise BadInput("a git source is git:REPO or git:REPO#REF, such as git:.#v1.0")
    # The shell leaves a tilde alone after the prefix.
    return Address(os.path.expanduser(repository), ref or None)


def _repository_in(text: str) -> str:
    """Return what stands before the REF. A folder, a password and a REF may each hold a `#`."""
    if url := _UP_TO_REF.match(text):
        return url[0]
    before = [text[: mark.start()] for mark in re.finditer(r"#|\Z", text)]
    if "://" in text:
        return next((each for each in before if "@" not in text[len(each) :]), text)
    folders = (each for each in reversed(before) if os.path.isdir(os.path.expanduser(each)))
    return next(folders, before[0])
