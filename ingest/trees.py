"""What a source offers, as the tree that readers are given."""

from collections.abc import Collection

from ingest.readers.package import WHOLE
from ingest.readers.tree import Files, Tree, Workspace
from ingest.sources.package import Layout


def tree_of(project: str, files: Files, layout: Layout, workspace: Workspace) -> Tree:
    """Python that nothing declares to be a project is only scripts, beside code of another kind."""
    without_python = Tree(project, files, {}, workspace)
    if not layout.certain and WHOLE.wants(without_python):
        return without_python
    installed = {path: place for path, place in layout.installed.items() if place in files.paths}
    return Tree(project, files, installed, workspace, description=layout.description)


def wanted_files(project: str, files: Files, layout: Layout) -> Collection[str]:
    return WHOLE.wants(tree_of(project, files, layout, Workspace()))


def modules_elsewhere(layout: Layout, elsewhere: Collection[str]) -> dict[str, str]:
    """The modules that a submodule or a link to outside the tree may hold, each with its path."""
    places = set(elsewhere)
    modules = {}
    for path, place in layout.installed.items() if places else ():
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        if place in places and all(part.isidentifier() for part in parts):
            modules[".".join(parts)] = place
    return modules
