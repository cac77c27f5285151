"""A project's page, its chart and its releases in words."""

from catalog.frameworks.chips import PRODUCT_NAMES
from catalog.model.changes.tally import Activity
from catalog.model.log.inventory import Project, Release
from catalog.reports.wording.releases import extent


def counted_ops(activity: Activity) -> str:
    return "operators" if activity.operators_only else "public names"


def count_text(ops: int | None, at_least: bool) -> str:
    return "?" if ops is None else f"{'≥' if at_least else ''}{ops:,}"


def uncounted(previous: str | None) -> str:
    return "not known" if previous else "no earlier release"


def caption(project: Project, activity: Activity) -> str:
    said = [
        f"Numbers of {counted_ops(activity)}, against the release that each one follows.",
        "Broken ones were changed or removed in a way that breaks callers.",
    ]
    if activity.operators_only:
        said.append("A release's changes also cover the other public names.")
    if not all(release.complete for release in project.releases.values()):
        said.append(
            "Beside a release that was seen in part, ≥ marks a count that may be higher, "
            "and ? one that is not known."
        )
    return " ".join(said)


def incomplete(release: Release) -> str:
    return f"Seen {extent(release)}: what is not listed may still be there."


def target_option(target: str) -> str:
    """`ascend910b (Atlas A2)`."""
    return f"{target} ({PRODUCT_NAMES[target]})" if target in PRODUCT_NAMES else target
