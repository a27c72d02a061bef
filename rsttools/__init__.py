"""Discourse segmentation, parsing, conversion and scoring in Rhetorical Structure Theory."""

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

# A command runs this file before it can handle Ctrl-C, and needs little of the API. So that is imported on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rsttools.api import chunk, convert, evaluate, grep, load, prune, read, stats, write
    from rsttools.core.document import Document
    from rsttools.core.errors import ConfigError, DataError, ModelError, RstError
    from rsttools.core.tree import Node
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'rsttools' has no attribute {name!r}")
        import rsttools.api

        return getattr(rsttools.api, name)

    def __dir__():
        return __all__
