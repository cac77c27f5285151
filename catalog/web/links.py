"""The pages' URLs. People paste them, so they are a promise: see docs/reference/pages.md."""

from collections.abc import Sequence
from urllib.parse import quote, urlencode

from catalog.model.log.events import Event
from catalog.model.ops.paths import written_path

Value = str | int | Sequence[str] | None


def url(path: str, **parameters: Value) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"{path}?{urlencode(given, doseq=True, safe=':')}" if given else path


def project(name: str) -> str:
    # A server decodes %2F before it routes, so a slash in a name is encoded twice.
    return "/projects/" + quote(name.replace("%", "%25").replace("/", "%2F"))


def release(name: str, version: str, **parameters: Value) -> str:
    return url(f"{project(name)}/releases/{quote(version, safe='+!')}", **parameters)


def op(name: str, path: str, release: str | None = None, **parameters: Value) -> str:
    return url(f"{project(name)}/ops/{quote(path, safe=':')}", release=release, **parameters)


def compare(name: str, old: str | None = None, new: str | None = None, **filters: Value) -> str:
    return url(f"{project(name)}/compare", **{"from": old, "to": new}, **filters)


def chart(name: str, narrow: bool = False) -> str:
    return url(f"{project(name)}/chart.svg", narrow=int(narrow))


def feed(name: str) -> str:
    return f"{project(name)}/releases.atom"


def event(position: int) -> str:
    return f"/log/{position}"


def evidence(cited: Event, path: str) -> str:
    """An event that does not name the op is told what it is cited for."""
    return url(event(cited.position), op=None if written_path(cited.op or "") == path else path)
