"""Discourse segmentation, parsing, conversion and scoring in Rhetorical Structure Theory."""

from rsttools import _old_paths
from rsttools.api import chunk, convert, evaluate, grep, load, prune, read, stats, write
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, ModelError, RstError
from rsttools.core.tree import Node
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

_old_paths.install()


def __getattr__(name: str) -> object:
    return _old_paths.attribute(__name__, name)
