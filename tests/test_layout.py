"""The shape of the package."""

import ast
import os
import re
import subprocess
import sys
import tomllib

from angie.files import PACKAGE

ROWS = [
    {"cli", "__main__", "__init__"},
    {"workbench"},
    {"training"},
    {"evaluation"},
    {"jobs"},
    {"search"},
    {"sublexical", "sentence", "acoustics"},
    {"grammar", "ngram", "text", "formats"},
]
KNOWLEDGE_SOURCES = ROWS[6]
# Jupyter asks a result to draw itself, so that method alone looks upward, and only when called.
ALLOWED = {("results.py", "angie.formats.parse_svg")}


def row_of(part):
    return next((number for number, row in enumerate(ROWS) if part in row), len(ROWS))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            if node.module == "angie":
                yield from (f"angie.{alias.name}" for alias in node.names)
            else:
                yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_downward():
    checked, upward = 0, []
    for path in PACKAGE.rglob("*.py"):
        relative = path.relative_to(PACKAGE)
        own = relative.parts[0].removesuffix(".py")
        for module in imports_of(path):
            if module.startswith("angie.") and (str(relative), module) not in ALLOWED:
                other, checked = module.split(".")[1], checked + 1
                sideways = own != other and {own, other} <= KNOWLEDGE_SOURCES
                if row_of(other) < row_of(own) or sideways:
                    upward.append(f"{relative} imports {module}")
    assert checked > 100
    assert upward == []


def test_the_declared_dependencies_are_those_that_are_imported():
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["train"]
    names = {re.match(r"\w+", requirement)[0] for requirement in declared}
    imported = {name.split(".")[0] for path in PACKAGE.rglob("*.py") for name in imports_of(path)}
    # The `cluster` extra brings `distributed` under Dask's name.
    assert imported - sys.stdlib_module_names - {"angie", "distributed"} == names


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "angie", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "recognize" in run.stdout
    assert "typer" in loaded
    assert not loaded & {"numba", "onnxruntime", "torch", "scipy", "av"}


def test_no_library_keeps_a_record_of_its_use(tmp_path):
    """ONNX Runtime queues its reports under the user's cache folder."""
    dropped = ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    command = [sys.executable, "-c", "import angie, onnxruntime"]
    subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
