"""The operators behind a compiled function, which only a stub or a docstring describes."""

from catalog.frameworks import framework_of
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import is_schema_path, schema_path, without_overload


def generated_from(definition: Definition) -> str | None:
    """Return the operator from which a compiled function is generated."""
    rules = framework_of(definition.defined_at).stubs
    found = rules.generated.fullmatch(definition.defined_at)
    if found and all(each.documented for each in definition.signatures or ()):
        return schema_path(rules.namespace, "_".join(filter(None, found.groups())))
    return None


def operators_behind(definition: Definition) -> set[str]:
    """Return the operator that it is generated from, or else those that it is known to call."""
    if packet := generated_from(definition):
        return {packet}
    documented = all(each.documented for each in definition.signatures or ())
    calls = definition.calls if documented else None
    return {without_overload(each) for each in calls or () if is_schema_path(each)}
