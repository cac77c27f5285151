"""The releases that `opcat check` needs."""

from collections.abc import Sequence
from functools import partial

from catalog.check import checking, declarations, unchecked
from catalog.check.code.files import SourceFile
from catalog.check.code.reading import read_codebase
from catalog.check.request import LATEST, CheckRequest
from catalog.model.errors import BadInput
from catalog.model.releases.distributions import distribution_of
from catalog.model.releases.versions import project_name
from catalog.query.view import View
from catalog.reports.wording.pins import is_installable
from ingest.fetching.bisection import Goal, Verdict
from ingest.fetching.fetcher import Fetcher, WrongDistribution
from ingest.sources.index import NoSuchProject


def fetch_needed(
    fetcher: Fetcher, files: Sequence[SourceFile], request: CheckRequest
) -> CheckRequest:
    """Read the releases that the request names. Return it with the versions that `latest` means."""
    if not (request.releases or request.projects or request.declared is not None):
        raise BadInput(
            "--fetch needs to know what to read: give --release NAME==latest, --declared, "
            "or --project NAME for all of a project's releases"
        )
    imports = _imports(fetcher, files)
    named = [project_name(each) for each in request.projects]
    request = request._replace(
        releases=_read_each(fetcher, request.releases, named, imports),
        origins=_read_each(fetcher, request.origins, named, imports),
    )
    chosen = {project_name(each.rpartition("==")[0]) for each in request.releases}
    for project in named or (imports if request.declared is not None else ()):
        if project not in chosen and _is_on_index(fetcher, project):
            _bisect(fetcher, files, request, project, imports.get(project))
    return request


def _imports(fetcher: Fetcher, files: Sequence[SourceFile]) -> dict[str, str | None]:
    """Return the distributions that the code imports, each with its package if it is a guess."""
    found: dict[str, str | None] = {}
    with fetcher.view() as view:
        for package in sorted(unchecked.third_party_imports(read_codebase(files), files)):
            owners = view.owners(package)
            found |= dict.fromkeys(e.name for e in owners) or {distribution_of(package): package}
    return found


def _read_each(
    fetcher: Fetcher, texts: Sequence[str], named: list[str], imports: dict[str, str | None]
) -> list[str]:
    """Read each `[PROJECT==]VERSION`, and return those that were read, in full."""
    read = []
    for text in texts:
        name, _, version = map(str.strip, text.rpartition("=="))
        meant = [project_name(name)] if name else named or list(imports)
        if len(meant) != 1:
            example = f"{meant[0] if meant else 'NAME'}=={version}"
            raise BadInput(f"say which project to fetch, as in {example}")
        (project,) = meant
        if _is_on_index(fetcher, project):
            try:
                if package := imports.get(project):
                    fetcher.confirm(project, package)
            except WrongDistribution as error:
                if len(texts) == 1 or version.lower() != LATEST:
                    raise
                fetcher.tell(f"warning: {error}")  # The report names the import as unchecked.
                continue
            version = fetcher.newest(project) if version.lower() == LATEST else version
            fetcher.read(project, version)
        read.append(f"{project}=={version}")
    return read


def _bisect(
    fetcher: Fetcher,
    files: Sequence[SourceFile],
    request: CheckRequest,
    project: str,
    package: str | None,
) -> None:
    """Find where the code begins and ceases to run, among the releases that it declares."""
    declared = declarations.declaration_of(project, request.declared or ())
    if request.declared is not None and not declared:
        return
    try:
        if package:
            fetcher.confirm(project, package)
        among = fetcher.releases(project, declared.alternatives if declared else ())
    except (WrongDistribution, NoSuchProject) as error:
        fetcher.tell(f"warning: {error}")  # The report says what it did not check.
        return
    judge = partial(_verdicts, files, CheckRequest([project]))
    fetcher.bisect(project, judge, Goal(every=True), among)


def _verdicts(files: Sequence[SourceFile], request: CheckRequest, view: View) -> dict[str, Verdict]:
    (report,) = checking.check(view, files, request).projects
    return {e.release: Verdict.FAILS if e.breaking else Verdict.WORKS for e in report.counts}


def _is_on_index(fetcher: Fetcher, project: str) -> bool:
    with fetcher.view() as view:
        return is_installable(view.inventory.find(project) or project)
