"""The page itself. It is a plain form, so it needs no script and no other host."""

import json
import re
from collections.abc import Mapping

from graphql import is_introspection_type, is_specified_scalar_type, print_type
from markupsafe import Markup, escape
from starlette.responses import Response

from catalog.api.console.examples import examples
from catalog.api.context import Service
from catalog.api.schema import response_body, schema
from catalog.web.failures import failure_page
from catalog.web.rendering import render

_MOST_SHOWN = 200_000
_ROOTS = ("Query", "Subscription")


def console_page(service: Service, fields: Mapping[str, str]) -> Response:
    """Return the page, with the result of the query in `q` if there is one."""
    query, variables, operation = (
        fields.get(name, "").strip() for name in ("q", "variables", "operation")
    )
    try:
        with service.catalog.session() as session:
            offered = examples(session.view())
        body = _run(service, query, variables, operation) if query else None
    except Exception as error:
        return failure_page(error)
    result = json.dumps(body, indent=2, ensure_ascii=False) if body else ""
    context = {
        # As Markup, or tabs would come back spelt as escapes.
        "query": escape(query or next(iter(offered.values()))),
        "variables": escape(variables),
        "operation": operation,
        "examples": offered,
        "result": result[:_MOST_SHOWN],
        "cut": len(result) > _MOST_SHOWN,
        "failed": bool(body and body.get("errors")),
        "types": _types(),
    }
    return render("graphql.html", context)


def _run(service: Service, query: str, variables: str, operation: str) -> Mapping[str, object]:
    if len(query) > (most := service.limits.query_characters):
        return _refusal(f"a query may have {most:,} characters; use variables")
    try:
        values = json.loads(variables or "{}")
    except (ValueError, RecursionError) as error:
        return _refusal(f"the variables are not JSON: {error}")
    if not isinstance(values, dict):
        return _refusal('the variables must be a JSON object, such as {"name": "EmptyLike"}')
    return response_body(schema.answer(service, query, values, operation or None))


def _refusal(message: str) -> Mapping[str, object]:
    return {"errors": [{"message": message}]}


def _types() -> dict[str, Markup]:
    """Return each type's definition, in which the types that it uses are links."""
    own = {
        name: each
        for name, each in schema._schema.type_map.items()
        if not (is_introspection_type(each) or is_specified_scalar_type(each))
    }

    def marked(piece: str) -> Markup:
        if piece.startswith('"""'):
            return Markup('<span class="muted">{}</span>').format(piece)
        link = Markup('<a href="#type-{0}">{0}</a>')
        return link.format(piece) if piece in own else escape(piece)

    return {
        name: Markup().join(map(marked, re.split(r'(?s)(""".*?"""|\w+)', print_type(own[name]))))
        for name in sorted(own, key=lambda name: (name not in _ROOTS, name))
    }
