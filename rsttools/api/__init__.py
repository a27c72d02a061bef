"""The Python API: what each command does, as one function."""

from rsttools.api.documents import convert, read, write
from rsttools.api.models import load
from rsttools.api.queries import chunk, grep, prune, stats
from rsttools.api.scoring import evaluate
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, ModelError, RstError
from rsttools.core.tree import Node
from rsttools.render import notebook

__all__ = ["ConfigError", "DataError", "Document", "ModelError", "Node", "RstError"]
__all__ += ["chunk", "convert", "evaluate", "grep", "load", "prune", "read", "stats", "write"]

# Jupyter's hooks are set here, since the renderers build on Document.
Document._repr_html_ = notebook.as_html  # type: ignore[attr-defined]
Document._repr_svg_ = notebook.as_svg  # type: ignore[attr-defined]
