"""`opcat explain`."""

import click

from catalog import explain as explaining
from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json
from catalog.explain.diagnosis import Doubt
from catalog.model.errors import BadInput, NotFound
from catalog.query.catalog import AsOf
from catalog.reports.wording.diagnoses import diagnosis_record, summary


# A log's line may begin with a dash.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@project_option
@as_of_option
@format_option
def explain(text: tuple[str, ...], project: str | None, as_of: AsOf, output: str) -> None:
    """Say what caused an error, and which releases to pin. With -, read it from standard input."""
    if option := next((each for each in text if each[:2] == "--" and each[2:].isalpha()), None):
        raise click.NoSuchOption(option)
    pasted = _standard_input() if text == ("-",) else " ".join(text)
    if not pasted.strip():
        raise BadInput("there is no text to explain; give an error or a traceback")
    with reading(as_of) as view:
        found = explaining.explain(view, pasted, project)
    if output == "json":
        say_json([] if isinstance(found, Doubt) else list(map(diagnosis_record, found)))
    if isinstance(found, Doubt):
        from catalog.reports.wording.doubts import cannot_tell

        raise NotFound(cannot_tell(found))
    if output == "text":
        for diagnosis in found:
            say(summary(diagnosis))


def _standard_input() -> str:
    with click.open_file("-", encoding="utf-8", errors="replace") as stream:
        return str(stream.read(explaining.LONGEST_PASTE + 1))
