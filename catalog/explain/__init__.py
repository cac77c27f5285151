"""A pasted error against the catalog: its cause, and the releases on which it does not occur."""

from collections.abc import Iterator, Mapping

from catalog.explain import calls, deprecated, kernels, missing, operators, removed
from catalog.explain.context import Context
from catalog.explain.diagnosis import Conclusion, Diagnosis, Doubt, Obstacle
from catalog.explain.reading import symptoms as s
from catalog.explain.reading.paste import Paste
from catalog.model.errors import BadInput
from catalog.query.view import View

LONGEST_PASTE = 10_000_000


def explain(
    view: View, text: str, project: str | None = None, installed: Mapping[str, str] | None = None
) -> Conclusion:
    """Diagnose the error that stopped the program, or else each warning."""
    doubts: list[Doubt] = []
    warnings: list[Diagnosis] = []
    last_error = ""
    for context, found in attempts(view, text, project, installed):
        last_error = context.paste.last_error
        if isinstance(found, Doubt):
            doubts.append(found)
        elif isinstance(context.symptom, s.NotOnNpu | s.Deprecated):
            warnings += found
        else:
            return found + warnings
    told = (each for each in doubts if each.obstacle is not Obstacle.UNRECOGNISED)
    return warnings or next(told, Doubt(Obstacle.UNRECOGNISED, last_error))


def attempts(
    view: View, text: str, project: str | None, installed: Mapping[str, str] | None = None
) -> Iterator[tuple[Context, Conclusion]]:
    """Yield what each error in the text comes to, the last one first."""
    if len(text) > LONGEST_PASTE:
        raise BadInput(f"the text is over {LONGEST_PASTE:,} characters long; give the end of it")
    projects, paste = view.inventory.chosen(project), Paste(text, installed)
    for error in paste.errors():
        context = Context(view, projects, paste, error)
        found = _diagnose(context, error.symptom)
        if not isinstance(found, Doubt):
            line = error.line if error.line != paste.flat else None
            files = tuple(each.file for each in reversed(error.frames) if not each.passes_on)
            found = [each._replace(line=line, files=files) for each in found]
        yield context, found


def _diagnose(context: Context, symptom: s.Symptom) -> Conclusion:
    match symptom:
        case s.NoModule():
            return missing.no_module(context, symptom)
        case s.NoName():
            return missing.no_name(context, symptom)
        case s.NoMember():
            return missing.no_member(context, symptom)
        case s.HalfImported(module):
            return Doubt(Obstacle.HALF_IMPORTED, module)
        case s.Shadowed(module):
            return Doubt(Obstacle.SHADOWED, module)
        case s.Deprecated():
            return deprecated.deprecated(context, symptom)
        case s.BadCall():
            return calls.bad_call(context, symptom)
        case s.NoOperator():
            return operators.no_operator(context, symptom)
        case s.BadOperatorCall():
            return operators.bad_operator_call(context, symptom)
        case s.NotOnNpu():
            return operators.not_on_npu(context, symptom)
        case s.Removed():
            return removed.removed(context)
        case s.NoAclnnFunction():
            return kernels.no_aclnn_function(context, symptom)
        case s.DtypeRefused():
            return kernels.dtype_refused(context, symptom)
        case s.NoKernel():
            return kernels.no_kernel(context, symptom)
