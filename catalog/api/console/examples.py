"""Example queries, filled in with names that the catalog has."""

import json
from collections.abc import Iterator
from string import Template

from catalog.model.log.inventory import Project
from catalog.model.ops.paths import is_module_key
from catalog.query.view import View

_EVENTS_SAMPLED = 150
_EXAMPLES = {
    "When a parameter came": """{
  op(name: $op, project: $project) {
    path
    parameter(name: $parameter) {
      addedIn { version }
      lastAbsentIn { version }
      specifier
    }
  }
}""",
    "An op's history": """{
  op(name: $op, project: $project) {
    history {
      nodes { to { version } summary severity brokenCall }
    }
  }
}""",
    "What changed, with evidence": """{
  project(name: $project) {
    changes(to: $release, first: 20) {
      totalCount
      nodes {
        op { path }
        summary
        severity
        event { position source { name sha256 } }
      }
    }
  }
}""",
    "Releases": """{
  projects {
    name
    releases { version releasedAt previous { version } complete }
  }
}""",
    "The audit log": """{
  events(first: 5) {
    totalCount
    nodes { position recordedAt actor type project release op }
  }
}""",
}


def examples(view: View) -> dict[str, str]:
    """Return queries by title, leaving out those for which the catalog has nothing to name."""
    names = {key: json.dumps(name) for key, name in _names(view).items()}
    templates = {title: Template(text) for title, text in _EXAMPLES.items()}
    return {
        title: template.substitute(names)
        for title, template in templates.items()
        if names.keys() >= set(template.get_identifiers())
    }


def _names(view: View) -> dict[str, str]:
    """From the smallest project with a history, so that the examples are quick."""

    def size(project: Project) -> tuple[bool, int]:
        newest = next(reversed(project.releases.values()))
        return len(project.releases) < 2, sum(each.op_count for each in newest.snapshots)

    found: dict[str, str] = {}
    for project in sorted(view.inventory.projects.values(), key=size):
        found = max(found, _names_in(view, project), key=len)
        if "parameter" in found:
            break
    return found


def _names_in(view: View, project: Project) -> dict[str, str]:
    names = {"project": project.name}
    version = next(reversed(project.releases))
    if project.lineage.previous[version]:
        names["release"] = version
    if best := max(_candidates(view, project, version), default=None):
        *_, names["op"], parameter = best
        names |= {"parameter": parameter} if parameter else {}
    return names


def _candidates(
    view: View, project: Project, version: str
) -> Iterator[tuple[bool, bool, bool, int, str, str]]:
    """Ops that the release has events for. The greatest is public, and gained a parameter."""
    new = project.releases[version]
    old = project.releases[project.lineage.previous[version] or version]
    last = {act.opening.position: act.last_position for act in view.acts}
    runs = (range(each + 1, last[each] + 1) for each in sorted(new.snapshots[0].chain)[::-1])
    own = next(filter(None, runs), range(0))
    events = view.events(own[:: len(own) // _EVENTS_SAMPLED + 1])
    paths = [each.op for each in events if each.op and not is_module_key(each.op)]
    view.expect_states((release, path) for release in (old, new) for path in paths)
    for path in paths:
        before, now = (view.state(release, path) for release in (old, new))
        if now.definition:
            had, has = (
                [p.name for s in (each and each.signatures) or () for p in s.parameters]
                for each in (before.definition, now.definition)
            )
            for name in has or [""]:
                gained = bool(had) and name not in had
                yield bool(now.public), bool(name), gained, -len(path), path, name
