"""Discourse segmentation, parsing, conversion and scoring in Rhetorical Structure Theory."""

from rsttools.api import evaluate, load, read, write
from rsttools.document import Document
from rsttools.errors import ConfigError, DataError, ModelError, RstError
from rsttools.tree import Node
from rsttools.version import __version__

__all__ = [
    "ConfigError",
    "DataError",
    "Document",
    "ModelError",
    "Node",
    "RstError",
    "__version__",
    "evaluate",
    "load",
    "read",
    "write",
]
