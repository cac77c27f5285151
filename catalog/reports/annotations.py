"""Findings at their lines, for a code host: as GitHub's workflow commands, or as SARIF 2.1.0."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from catalog.model.changes.difference import Severity
from catalog.model.text import printable

LEVELS = {Severity.BREAKING: "error", Severity.RISKY: "warning", Severity.SAFE: "notice"}
_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MESSAGE_ESCAPES = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ord(":"): "%3A", ord(","): "%2C"}


class FileLine(NamedTuple):
    file: str | None = None
    """From the root of the repository."""
    line: int | None = None
    column: int | None = None


class Annotation(NamedTuple):
    level: str
    """One of `LEVELS`."""
    title: str
    message: str
    place: FileLine = FileLine()
    rule: str | None = None
    """The kind of finding. None for a remark on the run, such as what it could not read."""
    op: str | None = None
    id: str | None = None
    """The same for the same finding in a later run."""
    waiver: str | None = None
    """Why it is accepted."""


def as_github(annotations: Iterable[Annotation]) -> Iterator[str]:
    """Yield one line for each, so that text from a source cannot begin a command of its own."""
    for each in annotations:
        file, line, column = each.place
        properties = {"file": file, "line": line, "col": column, "title": each.title}
        listed = ",".join(
            f"{name}={printable(str(value).translate(_PROPERTY_ESCAPES))}"
            for name, value in properties.items()
            if value
        )
        yield f"::{each.level} {listed}::{printable(each.message).translate(_MESSAGE_ESCAPES)}"


def as_sarif(annotations: Sequence[Annotation], properties: Mapping[str, object]) -> dict[str, Any]:
    """Return a log of one run. `properties` are what the run says as a whole."""
    rules = list(dict.fromkeys(each.rule for each in annotations if each.rule))
    remarks = [each for each in annotations if not each.rule]
    driver = {
        "name": "opcat",
        "version": version("opcat"),
        "rules": [
            {"id": rule, "shortDescription": {"text": rule.replace("_", " ").capitalize()}}
            for rule in rules
        ],
    }
    invocation = {
        "executionSuccessful": all(each.level != "error" for each in remarks),
        "toolExecutionNotifications": list(map(_reported, remarks)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each) for each in annotations if each.rule],
        "properties": properties,
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(found: Annotation) -> dict[str, Any]:
    result = {"ruleId": found.rule, **_reported(found)}
    if found.id:
        result["partialFingerprints"] = {"opcat/v1": found.id}
    if found.waiver:
        result["suppressions"] = [{"kind": "external", "justification": found.waiver}]
    return result


def _reported(found: Annotation) -> dict[str, Any]:
    # Square brackets would make a link of a source's text.
    text = printable(found.message).replace("](", "\\](")
    location: dict[str, Any] = {}
    if found.place.file:
        location["physicalLocation"] = _physical(found.place.file, *found.place[1:])
    if found.op:
        location["logicalLocations"] = [{"fullyQualifiedName": found.op}]
    return {
        "level": "note" if found.level == "notice" else found.level,
        "message": {"text": text},
        "locations": [location] if location else [],
    }


def _physical(file: str, line: int | None, column: int | None) -> dict[str, Any]:
    path = PurePath(file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {"startLine": line, **({"startColumn": column} if column else {})}
    return {"artifactLocation": {"uri": uri}, **({"region": region} if line else {})}
