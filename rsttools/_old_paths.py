"""Modules stay importable under the names that a release gave them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# From a package, to a package: the modules that moved.
_MOVES = {
    ("rsttools", "rsttools.core"): "document tree errors relations schema files progress_bar",
    ("rsttools", "rsttools.text"): "tokenizer spacing",
    ("rsttools", "rsttools.formats"): "conversion",
    ("rsttools", "rsttools.runtime"): "model serving",
    ("rsttools", "rsttools.runtime.execution"): "hardware",
    ("rsttools", "rsttools.runtime.model_files"): "manifest shipped",
    ("rsttools.render", "rsttools.render.diagrams"): "svg",
    ("rsttools.render", "rsttools.render.pages"): "page outline comparison",
    ("rsttools.serving", "rsttools.runtime.serving"): "client protocol server",
    ("rsttools.formats", "rsttools.formats.documents"): "text",
    ("rsttools.formats", "rsttools.formats.tokens"): "conllu conllu_marks misc tok edus",
    ("rsttools.formats", "rsttools.formats.trees"): "dis rs3 rs3_graph rs3_writer rsd dependencies signals brackets",
    ("rsttools.formats", "rsttools.formats.native"): "json json_records json_writer",
}
NEW_PATHS = {f"{old}.{name}": f"{new}.{name}" for (old, new), names in _MOVES.items() for name in names.split()}


class _Redirect:
    """Gives the very same module under its old name, and only when that is asked for."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in NEW_PATHS else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(NEW_PATHS[module.__name__])


def install() -> None:
    sys.meta_path.insert(0, _Redirect())


def attribute(package: str, name: str) -> ModuleType:
    """For a package's `__getattr__`: `import rsttools` alone used to be enough to reach `rsttools.tree`."""
    if f"{package}.{name}" not in NEW_PATHS:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(NEW_PATHS[f"{package}.{name}"])
