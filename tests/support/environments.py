"""Virtual environments that are only files: nothing in them can be run."""

from pathlib import Path
from textwrap import dedent


def write(folder, files):
    for path, text in files.items():
        file = Path(folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text).lstrip("\n"))


class Venv:
    def __init__(self, root, python="3.11"):
        self.root = root
        self.site = root / f"lib/python{python}/site-packages"
        self.site.mkdir(parents=True)
        write(root, {"pyvenv.cfg": f"version = {python}.2\n", "bin/python": ""})

    def install(self, pin, files, requires=()):
        name, version = pin.split("==")
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {each}" for each in requires]
        record = {"METADATA": "\n".join(lines), "RECORD": "".join(f"{e},,\n" for e in files)}
        write(self.site / f"{name}-{version}.dist-info", record)
        write(self.site, files)
        return self
