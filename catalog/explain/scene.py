"""One error beside the catalog: which projects the paste points to, and where its names lead."""

import sys
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import islice

from catalog.explain.diagnosis import Doubt, Obstacle
from catalog.explain.reading.frames import Frame
from catalog.explain.reading.paste import Paste, PastedError
from catalog.explain.reading.source import Chain, chains
from catalog.frameworks import ALIASES
from catalog.model.log.inventory import Project
from catalog.model.ops.paths import parts, short_name
from catalog.model.releases.presence import State
from catalog.model.releases.versions import project_name
from catalog.query import names, search
from catalog.query.ops import Op, newest_row
from catalog.query.view import View
from catalog.store.read import queries
from catalog.store.read.rows import term

# These share many names of classes and functions, so each one's errors look like the others'.
_FRAMEWORKS = ("torch", "mindspore", "tensorflow", "paddle", "jax", "oneflow", "jittor", "keras")
_OTHER_LIBRARIES = {
    "np": "numpy",
    "jnp": "jax",
    "tf": "tensorflow",
    "pd": "pandas",
    "flow": "oneflow",
    **{name: name for name in ("numpy", "scipy", "pandas", "transformers", "torchvision", "timm")},
    **{name: name for name in _FRAMEWORKS},
}
_FRAMES_READ = 8
_CHAINS_READ = 100


class Scene:
    def __init__(
        self, view: View, projects: Mapping[str, Project], paste: Paste, sighting: PastedError
    ) -> None:
        self.view = view
        self.projects = projects
        self.paste = paste
        self.frames = sighting.frames
        self.message = sighting.message

    def owners(self, path: str) -> list[Project]:
        return search.owners(self.view.loader, self.projects, path)

    def unowned(self, path: str) -> Doubt:
        package = parts(path)[0]
        if package in sys.stdlib_module_names or self.view.inventory.find(package):
            return Doubt(Obstacle.NOT_RECORDED, path)
        return Doubt(Obstacle.NO_PROJECT, path, project=project_name(package))

    def named(self, name: str, kinds: Collection[str]) -> list[Op]:
        """The ops of some kinds whose last part is exactly this."""
        loader = self.view.loader
        rows = queries.rows_with_terms(loader.connection, [term(name)])
        loader.keep(rows)
        fitting = (row for row in rows if row.kind in kinds and short_name(row.path) == name)
        places = sorted({(r.project, r.path) for r in fitting if r.project in self.projects})
        ops = [Op(self.projects[project], path) for project, path in places]
        return [op for op in ops if newest_row(loader, op)]

    def states(self, op: Op) -> Collection[State]:
        return self.view.timeline(op).values()

    def ever_there(self, ops: Collection[Op]) -> list[Op]:
        self.view.expect_ops(ops)
        return [op for op in ops if any(state.stored_at for state in self.states(op))]

    @cached_property
    def lines(self) -> list[tuple[Frame, list[Chain]]]:
        """Innermost first."""
        read = reversed(self.frames[-_FRAMES_READ:])
        return [(frame, list(islice(chains(frame.source), _CHAINS_READ))) for frame in read]

    def written(self, chain: tuple[str, ...]) -> list[Op] | Doubt:
        """The ops that a dotted name in the code can mean; a Doubt if it is another library's."""
        root, *rest = chain
        if imported := self.paste.imports.get(root):
            root, *rest = [*imported.split("."), *rest]
        if not (root and rest):
            return []
        path = ".".join([root, *rest])
        if not self.owners(root):
            library = _OTHER_LIBRARIES.get(root) or (root == "ms" and "mindspore")
            installed = root in (frame.installed_package for frame in self.frames)
            if (library and not self.owners(library)) or imported or installed:
                return self.unowned(".".join([library or root, *rest]))
        found = names.best_matches(self.view.loader, self.projects, path)
        return self.in_sight(found) if found and not self.is_whole(chain) else found

    def settles(self, written: list[Op]) -> bool:
        """`nn.Softmax` alone does not say whose it is."""
        return len(written) == 1 or bool(self.mentioned)

    def is_whole(self, chain: tuple[str, ...]) -> bool:
        """It begins with a package or with what stands for one, so no namesake can be meant."""
        root = chain[0]
        known = root in self.paste.imports or len(ALIASES.get(root, ())) == 1
        return len(chain) > 1 and bool(root) and (known or bool(self.owners(root)))

    def modules_of(self, frame: Frame) -> list[Op]:
        """The frame's file as a module, if it is a project's."""
        folders = [frame.installed_package] if frame.installed_package else self._packages
        found = filter(None, map(frame.module_in, folders))
        return [Op(project, module) for module in found for project in self.owners(module)]

    def in_sight(self, ops: list[Op]) -> list[Op] | Doubt:
        """Those of the packages that the paste mentions, or else of each project's main one."""
        if not self.mentioned:
            return [op for op in ops if parts(op.path)[0] in self._packages] or ops
        seen = [op for op in ops if parts(op.path)[0] in self.mentioned]
        strangers = [each for each in self.mentioned if not self.owners(each)]
        return self.unowned(strangers[0]) if strangers and not seen else seen

    @cached_property
    def mentioned(self) -> list[str]:
        """Packages: in the failing line if any are there, else in the frames, else anywhere."""
        roots = {chain.names[0] for _, found in self.lines for chain in found}
        aliases = (each for root in roots for each in ALIASES.get(root, ()))
        code = " ".join(aliases if roots.isdisjoint({"F", "C", "P", "ds"}) else ())
        places = [
            self.frames[-1].source if self.frames else "",
            " ".join([code, *(f"{each.file} {each.source}" for each in self.frames)]),
        ]
        for place in (*map(str.lower, places), self.paste.lower):
            if found := [package for package in self._packages if package in place]:
                return found
        return []

    @cached_property
    def _packages(self) -> list[str]:
        recorded = (name.replace("-", "_") for name in self.view.inventory.projects)
        return [each for each in dict.fromkeys([*recorded, *_FRAMEWORKS]) if each != "cann"]
