"""The tools. An assistant reads their docstrings to choose one, and gets the command's own text."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from catalog import explain as explaining
from catalog.check import checking
from catalog.check.request import CheckRequest
from catalog.explain.diagnosis import Doubt
from catalog.model.changes.change import ChangeFilter
from catalog.model.changes.difference import Severity
from catalog.query.stack import stacks
from catalog.query.view import View
from catalog.reports import answers, checks
from catalog.reports.changelogs.changelog import build_changelog, release_pair
from catalog.reports.changelogs.markdown import render_markdown
from catalog.reports.stacks import stack_lines
from catalog.reports.wording.checks import covering_command
from catalog.reports.wording.diagnoses import summary
from catalog.reports.wording.doubts import cannot_tell

Op = Annotated[str, Field(description="A path or its end: torch.nn.RMSNorm, aten::add, RmsNorm")]
Project = Annotated[str | None, Field(description="Only this project, such as torch")]
Release = Annotated[str | None, Field(description="A version, such as 2.8.0")]
Chip = Annotated[str | None, Field(description="An Ascend chip, such as 910b or Atlas A2")]


def when(
    view: View,
    op: Op,
    name: Annotated[str | None, Field(description="A parameter, target or dtype of the op")] = None,
    target: Chip = None,
    project: Project = None,
) -> Iterable[str]:
    """Say which releases have an op, or its parameter, target or dtype, and what to pin."""
    return answers.when(view, op, name, target, project).lines


def show(view: View, op: Op, release: Release = None, project: Project = None) -> Iterable[str]:
    """Give an op's signature and deprecation in one release; by default the newest that has it."""
    return answers.show_lines(view, answers.shown(view, op, release, project))


def search(
    view: View,
    text: Annotated[str, Field(description="Part of a name, a parameter, or both")],
    project: Project = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
) -> Iterable[str]:
    """Find ops whose exact path you do not know, each with the releases that have it."""
    return answers.search_lines(view, text, project, limit)


def explain(
    view: View,
    text: Annotated[str, Field(description="The error with its traceback")],
    project: Project = None,
) -> Iterable[str]:
    """Say which change of a framework caused an error, and which releases to pin."""
    found = explaining.explain(view, text, project)
    return [cannot_tell(found)] if isinstance(found, Doubt) else map(summary, found)


def check(
    view: View,
    code: Annotated[str, Field(description="Python source with its imports. It is never run.")],
    release: Annotated[
        str | list[str] | None,
        Field(description="The one installed, as 2.8.0 or torch==2.8.0; or one for each project"),
    ] = None,
    project: Project = None,
) -> Iterable[str]:
    """List the lines of code that fail on a release; with none, say which releases it runs on."""
    releases = [release] if isinstance(release, str) else release or []
    request = CheckRequest([project] if project else [], list(filter(None, releases)))
    report = checking.check_text(view, code, request)
    covering = covering_command(["FILE"], report.unchecked_imports)
    return [*checks.warnings(report), *checks.as_text(report, covering, verbose=False)]


def changelog(
    view: View,
    project: str,
    to: Annotated[str, Field(description="The release to go to")],
    from_: Annotated[
        str | None, Field(validation_alias="from", description="Default: the one before")
    ] = None,
    prefix: Annotated[str | None, Field(description="Only these paths, such as torch.nn.")] = None,
    severity: Literal["breaking", "risky", "safe"] | None = None,
) -> Iterable[str]:
    """List what changed between two releases, worst first. Narrow it with prefix or severity."""
    releases = release_pair(view.inventory.project(project), from_, to)
    chosen = ChangeFilter(None, [Severity[severity.upper()]] if severity else None, prefix)
    return render_markdown(build_changelog(view, *releases, chosen)).splitlines()


def stack(view: View, op: Op, target: Chip = None, project: Project = None) -> Iterable[str]:
    """Show the Ascend kernels that an op may run, with their chips and dtypes."""
    return stack_lines(stacks(view, op, project, {}), target)


TOOLS = (when, show, search, explain, check, changelog, stack)
