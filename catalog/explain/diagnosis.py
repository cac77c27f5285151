"""What explaining an error comes to."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Signature
from catalog.model.releases.lifetime import Lifetime
from catalog.query.lifetimes import Deprecated
from catalog.query.ops import Op


class Lack(Enum):
    NAME = auto()
    KEYWORD = auto()
    ARGUMENTS = auto()
    NOT_IMPORTED = auto()
    """It is there, once its module or the package that adds it has been imported."""
    NOT_LOADED = auto()
    """A package ships the C function itself, in a library of its own."""
    FALLBACK = auto()
    DTYPE = auto()
    CHIP = auto()
    DEPRECATED = auto()


class Replay(Enum):
    """What the failing code would do on one release."""

    WORKS = auto()
    RAISES = auto()
    """This very error."""
    FAILS_OTHERWISE = auto()
    """As where the op that refuses a call is not there at all."""


Replays = Mapping[str, Replay]
"""By release, in version order. Releases left out are unknown."""


class Diagnosis(NamedTuple):
    op: Op
    """The catalog need not have it."""
    cause: Lack
    lifetime: Lifetime | None = None
    """Of the releases that are free of the error. None if there are none."""
    failing: tuple[str, ...] = ()
    """The releases that are known to fail."""
    specifier: str | None = None
    subject: str | None = None
    replacements: tuple[str, ...] = ()
    """Several where the source names several, and the use decides among them."""
    guess: str | None = None
    """A near spelling of what never existed."""
    assumed: bool = False
    """The paste gives only the last part of the path, which other code may use too."""
    installed: str | None = None
    """The release that the paste names."""
    removal: Deprecation | None = None
    """What it says where it only raises."""
    deprecated: Deprecated | None = None
    line: str | None = None
    """The error that is explained, where the paste holds more."""
    files: tuple[str, ...] = ()
    """Of the frames that led to the error, innermost first."""
    used_by: tuple[str, str] | None = None
    """The installed distribution that made the failing use, and its release."""
    also_needs: Mapping[str, str] = {}
    """By release that is past this error, what else of the failing line it lacks."""
    to_import: str | None = None
    signature: Signature | None = None
    """As it is in a release that fails."""
    caller: str | None = None
    """The aclnn function that may run this kernel."""
    parameter: str | None = None
    """The one whose dtype was refused."""
    other_dtypes: Mapping[str, tuple[str, ...]] = {}
    """What it takes on each chip where the refused dtype is not among that."""
    chip: str | None = None
    """The one that the paste names."""
    ruled_out_in: tuple[str, ...] = ()
    """The releases whose docs say that it does not run on that chip."""
    chips: Mapping[str, Lifetime] = {}
    """On which chips, and when, the kernel is stated to run or to take the dtype."""


class Obstacle(Enum):
    UNRECOGNISED = auto()
    NO_PROJECT = auto()
    NOT_INSTALLED = auto()
    HALF_IMPORTED = auto()
    SHADOWED = auto()
    OWN_CODE = auto()
    """The project itself makes the call, so what refuses it is a namesake of the project's op."""
    UNNAMED = auto()
    """The paste does not say which op is meant."""
    NOT_RECORDED = auto()
    NOT_KNOWN = auto()
    NOT_STATED = auto()
    NOT_DEPRECATED = auto()
    NO_RELEASE_FAILS = auto()
    INSTALLED_RELEASE_WORKS = auto()
    AMBIGUOUS = auto()


class Doubt(NamedTuple):
    """Why the catalog cannot tell."""

    obstacle: Obstacle
    name: str = ""
    ops: tuple[Op, ...] = ()
    project: str | None = None
    """One that is not in the catalog."""
    releases: tuple[str, ...] = ()


Conclusion = list[Diagnosis] | Doubt
"""The diagnoses are best first, and there is at least one."""
