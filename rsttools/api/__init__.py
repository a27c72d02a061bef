"""The Python API: what each command does, as one function."""

from rsttools.api.documents import convert, read, write
from rsttools.api.models import load
from rsttools.api.queries import chunk, grep, prune, stats
from rsttools.api.scoring import evaluate

__all__ = ["chunk", "convert", "evaluate", "grep", "load", "prune", "read", "stats", "write"]
