"""The diagnoses about a chip, a dtype or a function that was not loaded, in words."""

from collections import defaultdict
from collections.abc import Iterator

from catalog.explain.diagnosis import Diagnosis, Lack
from catalog.frameworks.chips import PRODUCT_NAMES
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.lifetimes import availability


def on_chips(diagnosis: Diagnosis) -> Iterator[str]:
    """Yield where and when it runs. What a source does not state is never called unsupported."""
    op, chip = diagnosis.op, diagnosis.chip
    what = f"take {diagnosis.subject}" if diagnosis.cause is Lack.DTYPE else "run"
    by_releases = defaultdict(list)
    for each, found in diagnosis.chips.items():
        by_releases[availability(found)].append(_chip(each))
    subject = f"the argument {diagnosis.parameter} of {op.path}" if diagnosis.parameter else op.path
    subject += f", which {diagnosis.caller} may run," if diagnosis.caller else ""
    listed = "; ".join(f"on {', '.join(chips)} {when}" for when, chips in by_releases.items())
    if listed:
        yield f"In {op.project.name}, {subject} is stated to {what} {listed}."
    else:
        yield f"No recorded release of {op.project.name} states that {subject} can {what}."
    is_refused = diagnosis.other_dtypes or diagnosis.ruled_out_in
    if chip and diagnosis.ruled_out_in:
        yield f"Its docs rule out {_chip(chip)} in {versions(diagnosis.ruled_out_in)}."
    elif diagnosis.other_dtypes:
        yield from _other_dtypes(diagnosis)
    elif listed and chip in diagnosis.chips and not diagnosis.failing:
        yield (
            f"That includes {chip}: the installed release may be older, "
            "or lack the package of kernels for this chip."
        )
    elif listed and chip and chip not in diagnosis.chips:
        yield f"For {_chip(chip)}, no recorded release states it."
    if not (is_refused or diagnosis.specifier or chip in diagnosis.chips):
        yield "A chip that is not named may have a kernel that is not published."
    if diagnosis.installed:
        yield f"You have {diagnosis.installed}."


def not_loaded(diagnosis: Diagnosis) -> str:
    op, found = diagnosis.op, diagnosis.lifetime
    when = f" {availability(found)}" if found else ""
    own = f", which includes your {diagnosis.installed}" if diagnosis.installed else ""
    return (
        f"{op.project.name} ships {op.path} itself{when}{own}, so it may be there and not loaded. "
        "Check that the package's own operators were built for this chip, and that "
        "ASCEND_CUSTOM_OPP_PATH names their folder."
    )


def _other_dtypes(diagnosis: Diagnosis) -> Iterator[str]:
    sharing = defaultdict(list)
    for chip, dtypes in diagnosis.other_dtypes.items():
        sharing[", ".join(dtypes) or "none"].append(_chip(chip))
    for taken, chips in sharing.items():
        yield f"On {', '.join(chips)} it takes {taken}."


def _chip(name: str) -> str:
    return f"{name} ({PRODUCT_NAMES[name]})" if name in PRODUCT_NAMES else name
