"""Imports go one way, and only the networks need torch."""

import ast
import sys

import pytest

from tests.support import ROOT, run

PACKAGE = ROOT / "rsttools"
# Each may import itself and those before it. Those on one line may import each other.
LAYERS = [
    {"version"},
    {"core"},
    {"text"},
    {"formats", "metrics", "query", "render"},
    {"decoding"},
    {"neural"},
    {"runtime"},
    {"pipeline", "api"},
    {"training"},
    {"cli", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            stem = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((stem + alias.name).split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "rsttools" and name[1:] and name[1] in LEVEL)


def test_no_module_imports_a_later_layer():
    upward = {
        (path.relative_to(PACKAGE).as_posix(), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if LEVEL[part] > LEVEL[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    }
    assert not upward


@pytest.mark.parametrize("script", sorted(ROOT.glob("bin/rst-*")), ids=lambda path: path.name)
def test_a_command_starts_without_torch(script):
    module = f"rsttools.cli.{script.name.removeprefix('rst-')}"
    run(sys.executable, "-c", f"import sys, {module}; sys.exit('torch' in sys.modules)")
