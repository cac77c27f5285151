"""The page that documents an aclnn function: its prototype, and the products that support it."""

import re
import unicodedata
from typing import NamedTuple

from catalog.model.decoding import decoded
from catalog.model.ops.deprecation import Deprecation
from ingest.readers.cpp.syntax import without_comments
from ingest.readers.frameworks.cann.aclnn.dtypes.documented import Documented, documented
from ingest.readers.frameworks.cann.aclnn.products import chip_named
from ingest.readers.frameworks.cann.aclnn.prototypes import (
    FIRST_STAGE,
    Prototype,
    prototypes,
    tensors,
)

_HEADING = re.compile(r"^[ \t]*#{1,6}[ \t]*(.*)", re.MULTILINE)
_ABOUT_PRODUCTS = re.compile("产品|products?", re.IGNORECASE)
_TICK = re.compile("[√✓✔]")
_CROSS = re.compile(r"[\u00d7✗✘]|[|:]x(?:\||$)|不支持|notsupported|unsupported")
_NOTICE = re.compile(r"(?:须知:)?[该此本]接口(?:后续版本会|即将|已)废弃[^*\n]{0,200}")


class Page(NamedTuple):
    functions: dict[str, Prototype]
    supported: frozenset[str]
    unsupported: frozenset[str]
    deprecation: Deprecation | None
    dtypes: dict[str, Documented]
    """By function."""


def read_page(data: bytes) -> Page:
    # NFKC turns the full-width commas and spaces that creep into prototypes into plain ones.
    text = unicodedata.normalize("NFKC", "\n".join(decoded(data, "replace").splitlines()))
    _, *pieces = _HEADING.split(text)
    sections = list(zip(pieces[::2], pieces[1::2], strict=True))
    code = re.findall(r"\baclnnStatus\s++acl\w++\s*+\([^`;]{0,10000}", text)
    functions = prototypes(";".join(map(without_comments, code)))
    if not functions and sections:
        titled = re.findall(r"\baclnn\w{1,200}", sections[0][0], re.ASCII)
        functions = dict.fromkeys(titled, Prototype(None, written=False))
    table = next((body for title, body in sections if _ABOUT_PRODUCTS.search(title)), "")
    support = _support(table)
    supported = frozenset(chip for chip, ticked in support if ticked)
    limits = next((body for title, body in sections if "约束" in title), "")
    stages = {title.strip(" *`"): body for title, body in sections}
    dtypes = {
        name: documented(stages[name + FIRST_STAGE], limits, tensors(found.parameters), supported)
        for name, found in functions.items()
        if found.parameters and name + FIRST_STAGE in stages
    }
    unsupported = frozenset(dict(support)) - supported
    return Page(functions, supported, unsupported, _deprecation(text), dtypes)


def _support(section: str) -> list[tuple[str, bool]]:
    """From a table in Markdown or HTML, or from a list."""
    rows = section.split("</tr>") if "</tr>" in section else section.split("\n")
    support = []
    for written in rows:
        row = re.sub(r"<[^<>]*+>|[\s`*]", "", written.replace("</td>", "|")).lower()
        chip = chip_named(row)
        if chip and (_TICK.search(row) or _CROSS.search(row)):
            support.append((chip, bool(_TICK.search(row))))
        elif chip and written.lstrip().startswith(("-", "*")):
            support.append((chip, True))
    return support


def _deprecation(text: str) -> Deprecation | None:
    found = _NOTICE.search(text)
    if found is None:
        return None
    successor = re.search(r"aclnn\w+", found[0], re.ASCII)
    return Deprecation(found[0].strip(), successor[0] if successor else None)
