"""Discourse segmentation, parsing, conversion and scoring in Rhetorical Structure Theory."""

from rsttools.api import chunk, convert, evaluate, grep, load, prune, read, stats, write
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, ModelError, RstError
from rsttools.core.tree import Node
from rsttools.render import notebook
from rsttools.version import __version__

__all__ = [
    "ConfigError",
    "DataError",
    "Document",
    "ModelError",
    "Node",
    "RstError",
    "__version__",
    "chunk",
    "convert",
    "evaluate",
    "grep",
    "load",
    "prune",
    "read",
    "stats",
    "write",
]

# Jupyter's hooks are set here, since the renderers build on Document.
Document._repr_html_ = notebook.as_html  # type: ignore[attr-defined]
Document._repr_svg_ = notebook.as_svg  # type: ignore[attr-defined]
