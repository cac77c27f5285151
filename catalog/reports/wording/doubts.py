"""Why the catalog cannot explain an error, and what would let it."""

from catalog.explain.diagnosis import Doubt, Obstacle
from catalog.reports.wording.boundaries import versions
from catalog.reports.wording.pins import is_installable
from catalog.reports.wording.stacks import commands_to_add

_MOST_OPS = 5
_MORE = "Paste the whole traceback, or choose a project."


def cannot_tell(doubt: Doubt) -> str:
    return f"The catalog cannot tell: {_reason(doubt)}"


def _reason(doubt: Doubt) -> str:
    name = doubt.name or "the op"
    listed = ", ".join(f"{op.path} ({op.project.name})" for op in doubt.ops[:_MOST_OPS])
    match doubt.obstacle:
        case Obstacle.UNRECOGNISED if doubt.name:
            return (
                f'the program stopped at "{doubt.name}", which is not about a name, an argument, '
                "a dtype or a kernel."
            )
        case Obstacle.UNRECOGNISED:
            return "the text has no error about a name, an argument, a dtype or a kernel."
        case Obstacle.NO_PROJECT:
            adding = commands_to_add(doubt.project or "")
            commands = " and ".join(f"`{e}{'==VERSION' * (' pypi:' in e)}`" for e in adding)
            return (
                f"for {name} it needs {doubt.project}, which it does not have. "
                f"Unless that is your own code, run {commands}."
            )
        case Obstacle.NOT_INSTALLED:
            return f"every release of {listed} has that package, so it is not installed here."
        case Obstacle.HALF_IMPORTED:
            return (
                f"{name} was not imported whole. Look for a circular import, "
                "or for a file of your own with that name."
            )
        case Obstacle.SHADOWED:
            return (
                f"Python took a folder with no __init__.py for {name}. Look for a folder of that "
                "name beside your script, or one that an earlier install left behind."
            )
        case Obstacle.OWN_CODE:
            caller = doubt.ops[0].project.name
            return (
                f"{caller} itself makes this call, and a release agrees with itself. So this "
                f"{name} is most likely your own, or a copy from another release of {caller}."
            )
        case Obstacle.NOT_DEPRECATED:
            return f"no recorded release is known to deprecate {name}."
        case Obstacle.UNNAMED:
            known = f" No release is known to mend it for {listed}." if listed else ""
            return f"the text does not show which op the error is about.{known} {_MORE}"
        case Obstacle.AMBIGUOUS:
            return f"the error fits each of {listed}, and their pins differ. {_MORE}"
        case Obstacle.NOT_RECORDED:
            return f"it has no {name}. That may be your own, or belong to another project."
        case Obstacle.NOT_KNOWN:
            return f"what the error says of {listed} is not known for {versions(doubt.releases)}."
        case Obstacle.NOT_STATED if doubt.name:
            return f"no source states the dtypes of the argument {name} of {listed}."
        case Obstacle.NOT_STATED:
            return f"no source states the kernels, chips or dtypes of {listed}."
        case Obstacle.INSTALLED_RELEASE_WORKS:
            return (
                f"the text names release {doubt.releases[0]}, where {listed} should not give "
                "this error. Check that it is the release that runs."
            )
        case Obstacle.NO_RELEASE_FAILS:
            project = doubt.ops[0].project
            add = f"`opcat ingest pypi:{project.name}==VERSION`"
            return (
                f"{listed} gives this error in no recorded release, and works in "
                f"{versions(doubt.releases)}. Yours may be older or newer, or installed in part"
                + (f"; {add} adds it." if is_installable(project) else ".")
            )
