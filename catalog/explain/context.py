"""One error beside the catalog: which projects the paste points to, and where its names lead."""

import re
import sys
from collections.abc import Collection, Mapping
from functools import cache, cached_property, partial
from itertools import islice

from catalog.compat.operators import Operators
from catalog.explain.diagnosis import Doubt, Obstacle, Replays
from catalog.explain.reading.frames import Frame
from catalog.explain.reading.paste import Paste, PastedError
from catalog.explain.reading.source import Chain, chains
from catalog.frameworks import ALIASES, FRAMEWORKS, PACKAGES
from catalog.frameworks.others import COMMON_NAMES, OTHER_ALIASES, OTHER_FRAMEWORKS, OTHER_LIBRARIES
from catalog.model.log.inventory import Project
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import parts
from catalog.model.releases.distributions import distribution_of, packages_of
from catalog.model.releases.presence import State
from catalog.query import names, search
from catalog.query.lookups import ops_named
from catalog.query.ops import Op
from catalog.query.view import View

_FRAMEWORKS = (*(name for name, each in PACKAGES.items() if each.call_method), *OTHER_FRAMEWORKS)
_LIBRARIES = (
    {name: name for name in (*_FRAMEWORKS, *OTHER_LIBRARIES)}
    | {alias: modules[0] for alias, modules in ALIASES.items() if modules[0] in PACKAGES}
    | OTHER_ALIASES
)
_FRAMES_READ = 8
_CHAINS_READ = 100


class Context:
    def __init__(
        self, view: View, projects: Mapping[str, Project], paste: Paste, error: PastedError
    ) -> None:
        self.view = view
        self.projects = projects
        self.paste = paste
        self.frames = error.frames
        self.message = error.message
        self.symptom = error.symptom
        self.operators = cache(partial(Operators, view))
        self.replays: dict[str, Replays] = {}
        """By project, those of the op that is likeliest meant. `--fetch` bisects by them."""

    def owners(self, path: str) -> list[Project]:
        return search.owners(self.view.loader, self.projects, path)

    def unowned(self, path: str) -> Doubt:
        package = parts(path)[0]
        if package in sys.stdlib_module_names or package.startswith("__"):
            return Doubt(Obstacle.NOT_RECORDED, path)
        return self.unrecorded(path, distribution_of(path))

    def unrecorded(self, name: str, project: str) -> Doubt:
        """Say that the catalog lacks the name or its project, never that it does not exist."""
        if self.view.inventory.find(project):
            return Doubt(Obstacle.NOT_RECORDED, name)
        return Doubt(Obstacle.NO_PROJECT, name, project=project)

    def named(self, name: str, kinds: Collection[str]) -> list[Op]:
        return ops_named(self.view, self.projects, name, kinds)

    def states(self, op: Op) -> Collection[State]:
        return self.view.timeline(op).values()

    def definitions(self, op: Op) -> list[Definition]:
        return [state.definition for state in self.states(op) if state.definition]

    def homes(self, op: Op) -> set[tuple[Project, str]]:
        return {(op.project, each.defined_at) for each in self.definitions(op)}

    def ever_there(self, ops: Collection[Op]) -> list[Op]:
        self.view.expect_ops(ops)
        return [op for op in ops if any(state.stored_at for state in self.states(op))]

    @cached_property
    def lines(self) -> list[tuple[Frame, list[Chain]]]:
        """Innermost first."""
        read = reversed(self.frames[-_FRAMES_READ:])
        return [(frame, list(islice(chains(frame.source), _CHAINS_READ))) for frame in read]

    def written(self, chain: tuple[str, ...]) -> list[Op] | Doubt:
        """Return the ops that a dotted name can mean, or a Doubt if it is another library's."""
        root, *rest = chain
        if imported := self.paste.imports.get(root):
            root, *rest = [*imported.split("."), *rest]
        if not (root and rest):
            return []
        path = ".".join([root, *rest])
        if not self.owners(root):
            library = _LIBRARIES.get(root)
            installed = root in (frame.installed_package for frame in self.frames)
            if (library and not self.owners(library)) or imported or installed:
                return self.unowned(".".join([library or root, *rest]))
        found = names.best_matches(self.view.loader, self.projects, path)
        return self.likely(found) if found and not self.is_whole(chain) else found

    def settles(self, written: list[Op]) -> bool:
        """Return whether the paste shows which is meant, as `nn.Softmax` alone does not."""
        return len(written) == 1 or bool(self.mentioned)

    def is_whole(self, chain: tuple[str, ...]) -> bool:
        """Return whether it begins with a package or its alias, so no namesake can be meant."""
        root = chain[0]
        known = root in self.paste.imports or len(ALIASES.get(root, ())) == 1
        return len(chain) > 1 and bool(root) and (known or bool(self.owners(root)))

    def modules_of(self, frame: Frame) -> list[Op]:
        """Return the frame's file as a module, if it is a project's."""
        folders = [frame.installed_package] if frame.installed_package else self._packages
        found = filter(None, map(frame.module_in, folders))
        return [Op(project, module) for module in found for project in self.owners(module)]

    def likely(self, ops: list[Op]) -> list[Op] | Doubt:
        """Keep the ops of the packages that the paste mentions, or else of the main ones."""
        if not self.mentioned:
            return [op for op in ops if parts(op.path)[0] in self._packages] or ops
        seen = [op for op in ops if parts(op.path)[0] in self.mentioned]
        strangers = [each for each in self.mentioned if not self.owners(each)]
        return self.unowned(strangers[0]) if strangers and not seen else seen

    @cached_property
    def mentioned(self) -> list[str]:
        """The packages named in the failing line, else in the frames, else anywhere."""
        roots = {chain.names[0] for _, found in self.lines for chain in found}
        aliases = (each for root in roots for each in ALIASES.get(root, ()))
        code = " ".join(aliases if roots.isdisjoint(COMMON_NAMES) else ())
        places = [
            self.frames[-1].source if self.frames else "",
            " ".join([code, *(f"{each.file} {each.source}" for each in self.frames)]),
        ]
        for place in (*map(str.lower, places), self.paste.lower):
            if found := [each for each in self._packages if self._is_named(each, place)]:
                return found
        return []

    def _is_named(self, package: str, text: str) -> bool:
        """Return whether it is a word there. A user's folder names only what the catalog has."""
        name = re.escape(package.lower()).replace("_", "[-_]")
        if package.lower().partition("_")[0] not in text:
            return False
        folders = "" if self.owners(package) else r"/\\"
        # `torchvision` among the installed packages implies `torch`.
        return bool(
            re.search(rf"(?<![a-z{folders}])(?:py)?{name}(?![a-z])|-packages[/\\]{name}", text)
        )

    @cached_property
    def _packages(self) -> list[str]:
        projects = self.view.inventory.projects
        recorded = (
            package
            for each in projects
            for package in ([FRAMEWORKS[each].package] if each in FRAMEWORKS else packages_of(each))
        )
        return [each for each in dict.fromkeys([*recorded, *_FRAMEWORKS]) if each]
