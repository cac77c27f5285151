"""Why the doctor offers no release of a package."""

from collections.abc import Sequence

from packaging.requirements import Requirement

from catalog.check.environments import Finding

NOT_FROM_AN_INDEX = "it was installed from a folder or an address, so the index is not asked"


def trying(project: str, version: str) -> str:
    return f"Trying {project} {version} beside the other packages"


def none_works(limits: Sequence[tuple[str, Requirement]], python: str | None) -> str:
    ranges = [f"{name}'s {each.name}{each.specifier}" for name, each in limits]
    bounds = " and ".join([*([f"Python {python}"] if python else []), *ranges])
    return "none that was read works" + (f", of those that suit {bounds}" if bounds else "")


def unusable(version: str) -> str:
    return f"{version} cannot be read, or lacks the package"


def conflicts(version: str, wanted: Requirement, installed: str) -> str:
    return f"{version} would, but requires {wanted.name}{wanted.specifier}, not {installed}"


def breaks(version: str, finding: Finding) -> str:
    (file, line), *_ = finding.spots
    return f"with {version}, {finding.distribution} would fail on {finding.path} ({file}:{line})"
