"""`opcat query`."""

import json
import sys

import click
from strawberry.http import process_result

from catalog.api.context import Service
from catalog.api.schema import schema
from catalog.cli.terminal import say_json
from catalog.model.decoding import decoded
from catalog.model.errors import Ambiguous, BadInput, NotFound
from catalog.query.catalog import Catalog
from catalog.store.db.opening import open_database


@click.command()
@click.argument("graphql")
@click.option("--variables", metavar="JSON", default="{}", help="A JSON object.")
@click.option("--operation", help="Which to run, where the text has several.")
def query(graphql: str, variables: str, operation: str | None) -> None:
    """Run a GraphQL query (- for standard input) without a server, and print the response."""
    try:
        values = json.loads(variables)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"--variables is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise BadInput('--variables must be a JSON object, such as {"name": "EmptyLike"}')
    text = decoded(sys.stdin.buffer.read(), "replace") if graphql == "-" else graphql
    with open_database() as database:
        result = schema.answer(Service(Catalog(database)), text, values, operation)
    say_json(process_result(result))
    if codes := {(error.extensions or {}).get("code") for error in result.errors or ()}:
        sys.exit(1 if codes <= {NotFound.code, Ambiguous.code} else 2)
