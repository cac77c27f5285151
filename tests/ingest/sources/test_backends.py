"""The modules of a checkout are those of its wheel. Each case's answer is from a real build."""

import pytest

from ingest.readers.tree import FilesInMemory
from ingest.sources.layout import read_checkout

PROJECT = '[project]\nname = "demo"\nversion = "1"\n'
DECOY = "integration/demo/__init__.py"


def pyproject(backend, settings=""):
    system = f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\n'
    return {"pyproject.toml": system + PROJECT + settings}


def setuptools(settings=""):
    return pyproject("setuptools.build_meta", settings)


def setup_py(arguments, before=""):
    call = f"setup(name='demo', version='1', {arguments})"
    return {"setup.py": f"from setuptools import *\n{before}\n{call}\n"}


def setup_cfg(options):
    config = f"[metadata]\nname = demo\nversion = 1\n[options]\n{options}\n"
    return {"setup.cfg": config, "setup.py": "import setuptools\nsetuptools.setup()\n"}


def package(place, name="demo"):
    return {f"{name}/__init__.py": f"{place}/__init__.py"}


HATCH = "[tool.hatch.build.targets.wheel]\n"
FIND = "[tool.setuptools.packages.find]\n"

# The packaging files; what the wheel holds, and from where; what it leaves out.
CASES = {
    "setuptools, src": (setuptools(), package("src/demo") | {"one.py": "src/one.py"}, []),
    "setuptools, where": (
        setuptools(FIND + 'where = ["lib"]\nexclude = ["*.tests"]'),
        package("lib/demo") | {"demo/space/a.py": "lib/demo/space/a.py"},
        ["lib/demo/tests/__init__.py", "lib/loose.py", "src/demo/__init__.py"],
    ),
    "setuptools, include": (
        setuptools(FIND + 'include = ["other*"]'),
        package("other", "other") | package("other/sub", "other/sub"),
        ["demo/__init__.py"],
    ),
    "setuptools, package-dir": (
        setuptools('[tool.setuptools]\npackages = ["demo"]\npackage-dir = {demo = "code"}'),
        package("code"),
        ["code/unlisted/__init__.py"],
    ),
    "setuptools, package-dir alone": (
        setuptools('[tool.setuptools]\npackage-dir = {demo = "code"}'),
        package("code") | package("code/sub", "demo/sub"),
        [],
    ),
    "setuptools, a subpackage as data": (
        setuptools('[tool.setuptools]\npackages = ["demo"]') | {"MANIFEST.in": "graft demo"},
        package("demo") | package("demo/sub", "demo/sub"),
        [],
    ),
    "setuptools, one module": (
        setuptools('[tool.setuptools]\npy-modules = ["one"]'),
        {"one.py": "one.py"},
        ["demo/__init__.py"],
    ),
    "setup.cfg": (
        setup_cfg("package_dir =\n  =lib\npackages = find:\n[options.packages.find]\nwhere = lib"),
        package("lib/demo"),
        ["lib/demo/space/a.py"],
    ),
    "setup.cfg, namespaces": (
        setup_cfg("packages = find_namespace:\n[options.packages.find]\ninclude = corp.*"),
        package("corp/demo", "corp/demo"),
        [],
    ),
    "setup.py, listed": (
        setup_py("packages=ALL, package_dir={'': 'lib'}", "ALL = ['Mine']\nALL.append('Mine.a')"),
        package("lib/Mine", "Mine") | package("lib/Mine/a", "Mine/a"),
        ["lib/Mine/b/__init__.py"],
    ),
    "setup.py, found": (
        setup_py("packages=find_packages('py', exclude=('*.b',)), package_dir={'': 'py'}"),
        package("py/demo") | package("py/tools", "tools"),
        ["py/demo/b/__init__.py"],
    ),
    "setup.py, computed": (
        setup_py("packages=[p for p in find_packages('lib')], package_dir={'': 'lib'}"),
        package("lib/other", "other"),
        [],
    ),
    "setup.py, the root is the package": (
        setup_py("packages=['demo'], package_dir={'demo': '.'}"),
        {"demo/__init__.py": "__init__.py", "demo/setup.py": "setup.py"},
        [],
    ),
    "hatch": (pyproject("hatchling.build"), package("src/demo"), ["src/other/__init__.py"]),
    "hatch, packages": (
        pyproject("hatchling.build", HATCH + 'packages = ["lib/a", "b"]\nexclude = ["t_*.py"]'),
        package("lib/a", "a") | package("b", "b"),
        ["b/t_1.py", "lib/c/__init__.py"],
    ),
    "hatch, sources": (
        pyproject(
            "hatchling.build",
            HATCH + 'include = ["/code"]\nsources = {code = "demo"}\n'
            'force-include = {"gen/x.py" = "demo/x.py"}',
        ),
        package("code") | {"demo/x.py": "gen/x.py"},
        [],
    ),
    "flit": (
        pyproject("flit_core.buildapi", 'description = "x"\n[tool.flit.module]\nname = "corp.a"'),
        package("src/corp/a", "corp/a"),
        ["src/corp/b/__init__.py"],
    ),
    "poetry": (pyproject("poetry.core.masonry.api"), package("src/demo"), ["src/b/__init__.py"]),
    "poetry, packages": (
        pyproject(
            "poetry.core.masonry.api",
            '[tool.poetry]\nexclude = ["lib/a/no.py"]\npackages = [{include = "a", from = "lib"},'
            '{include = "b/**/*.py", to = "corp"}, {include = "c", format = "sdist"}]',
        ),
        package("lib/a", "a") | package("b", "corp/b"),
        ["lib/a/no.py", "c/__init__.py"],
    ),
    "pdm": (pyproject("pdm.backend"), package("src/other", "other"), []),
    "pdm, package-dir": (
        pyproject(
            "pdm.backend",
            '[tool.pdm.build]\npackage-dir = "lib"\nincludes = ["lib/a"]\nexcludes = ["**/no.py"]',
        ),
        package("lib/a", "a"),
        ["lib/a/no.py", "lib/b/__init__.py"],
    ),
    "scikit-build": (
        pyproject("scikit_build_core.build", "[tool.scikit-build]\nwheel.cmake = false"),
        package("python/demo"),
        [],
    ),
    "scikit-build, packages": (
        pyproject(
            "scikit_build_core.build",
            '[tool.scikit-build.wheel]\ncmake = false\npackages = ["bind/a"]\nexclude = ["no.py"]',
        ),
        package("bind/a", "a"),
        ["bind/a/no.py"],
    ),
    "uv": (pyproject("uv_build"), package("src/demo"), ["src/other/__init__.py"]),
    "uv, module-root": (
        pyproject(
            "uv_build",
            '[tool.uv.build-backend]\nmodule-root = ""\nmodule-name = ["corp.a", "b"]\n'
            'wheel-exclude = ["no.py"]',
        ),
        package("corp/a", "corp/a") | package("b", "b"),
        ["b/no.py", "demo/__init__.py"],
    ),
    "maturin": (
        pyproject("maturin", '[tool.maturin]\npython-source = "py"\nmodule-name = "a._core"'),
        package("py/a", "a"),
        ["py/b/__init__.py"],
    ),
}


def files_of(case):
    packaging, shipped, left_out = CASES[case]
    return {path: f"# {path}\n" for path in (*shipped.values(), *left_out, DECOY)} | packaging


@pytest.mark.parametrize("case", CASES)
def test_the_source_folder_is_the_one_that_the_backend_is_told(case):
    files = FilesInMemory({path: text.encode() for path, text in files_of(case).items()})
    installed = read_checkout("demo/", "checkout", files, None).layout.installed
    assert {path: at for path, at in installed.items() if path.endswith(".py")} == CASES[case][1]
