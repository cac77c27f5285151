"""From a template to a response in which text from a source stays text."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.responses import Response

from catalog.frameworks.chips import PRODUCT_NAMES
from catalog.model.changes.change import Change
from catalog.model.log.encoding import sha256
from catalog.model.ops.paths import container, short_name, written_path
from catalog.model.releases.versions import version_key
from catalog.model.text import counted, printable
from catalog.reports.changelogs import layout
from catalog.reports.wording import lifetimes as sentences
from catalog.reports.wording import releases as release_words
from catalog.reports.wording import stacks as stack_words
from catalog.reports.wording.changes import summarise
from catalog.reports.wording.kinds import kind_name
from catalog.reports.wording.pages import compare as compare_words
from catalog.reports.wording.pages import log as log_words
from catalog.reports.wording.pages import op as op_words
from catalog.reports.wording.pages import projects as project_words
from catalog.reports.wording.reasons import reason
from catalog.reports.wording.releases import extent, pairings
from catalog.runtime.pacing import pace
from catalog.web import links

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
STATIC = {
    name: (files("catalog.web") / "static" / name).read_text(encoding="utf-8")
    for name in ("opcat.css", "icon.svg")
}


def render(
    template: str, context: Mapping[str, object], status: int = 200, media_type: str = "text/html"
) -> Response:
    return Response(_TEMPLATES.get_template(template).render(context), status, HEADERS, media_type)


def mark(text: str) -> str:
    """No printable text has a NUL, so it can mark where code starts and ends."""
    return f"\0{printable(text)}\0"


def marked(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else piece
        for index, piece in enumerate(text.split("\0"))
    )


def _static_url(name: str) -> str:
    """Changes with the file, so that browsers may keep it for good."""
    return links.url(f"/static/{name}", v=sha256(STATIC[name])[:8])


def _harmless(value: object) -> object:
    """Escaping leaves control and direction characters, which could disguise a name."""
    pace()
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n")))
    return value


def _summary(change: Change) -> Markup:
    return marked(summarise(change.difference, change.definition, change.elsewhere, mark))


def _quoted(message: str) -> Markup:
    """A source's own words, in which backticks mark code."""
    pieces = re.split(r"``?([^`]+)``?", message)
    return Markup().join(
        Markup("<code>{}</code>" if index % 2 else "{}").format(_harmless(piece))
        for index, piece in enumerate(pieces)
    )


def _breakable(path: str) -> Markup:
    """A long path wraps after a dot rather than inside a name."""
    return Markup(".<wbr>").join(map(escape, printable(path).split(".")))


_TEMPLATES = Environment(
    loader=PackageLoader("catalog.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_harmless,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    extensions=["jinja2.ext.do"],
)
_TEMPLATES.globals.update(
    links=links,
    static_url=_static_url,
    counted=counted,
    other_names=layout.other_names,
    container=container,
    short_name=short_name,
    extent=extent,
    notice=sentences.notice,
    product_names=PRODUCT_NAMES,
    pairings=pairings,
    compare_words=compare_words,
    log_words=log_words,
    op_words=op_words,
    release_words=release_words,
    project_words=project_words,
    stack_words=stack_words,
)
_TEMPLATES.filters.update(
    summary=_summary,
    breakable=_breakable,
    quoted=_quoted,
    written=written_path,
    container=container,
    anchor=lambda title: title.lower().replace(" ", "-"),
    number="{:,}".format,
    day="{:%Y-%m-%d}".format,
    kind=kind_name,
    reason=reason,
    naturally=lambda names: sorted(names, key=version_key),
    words=lambda name: name.lower().replace("_", " "),
    json=lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent),
)
