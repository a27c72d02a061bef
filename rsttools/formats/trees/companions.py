"""Formats that keep one document in two files with one name, such as `x.rels` and `x.conllu`."""

import os
from pathlib import Path

from rsttools.formats.source import Source


def file_beside(source: Source, *extensions: str) -> Path | None:
    """The first file that has the source's name and one of these extensions. Stdin has none."""
    name = getattr(source.stream, "name", source.name)
    if not isinstance(name, str) or not os.path.isfile(name):
        return None
    return next((path for extension in extensions if (path := Path(name).with_suffix(f".{extension}")).is_file()), None)
