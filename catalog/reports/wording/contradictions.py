"""Why a source was refused."""

from catalog.model.changes.contradiction import Contradiction
from catalog.model.text import counted
from catalog.reports.wording.changes import summarise

_DIFFERENCES_SHOWN = 10


def refusal(found: Contradiction) -> str:
    """Each difference is worded as a change from what is recorded to what is offered."""
    shown = found.disagreements[:_DIFFERENCES_SHOWN]
    lines = [f"  {each.path}: {summarise(each.difference, each.definition)}" for each in shown]
    if hidden := len(found.disagreements) - len(shown):
        lines.append(f"  and {hidden:,} more")
    return "\n".join(
        [
            f"{found}, in {counted(len(found.disagreements), 'place')}:",
            *lines,
            "Nothing was recorded. If the new source is right, add --replace --reason TEXT.",
        ]
    )
