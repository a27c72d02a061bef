"""File formats: one module each, to read and to write."""

from rsttools import _old_paths


def __getattr__(name: str) -> object:
    return _old_paths.attribute(__name__, name)
