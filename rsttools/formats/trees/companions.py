"""Formats that keep one document in two files with one name, such as `x.rels` and `x.conllu`."""

from pathlib import Path

from rsttools.formats.source import Source


def file_beside(source: Source, *extensions: str) -> Path | None:
    """The first file that has the source's name and one of these extensions. Stdin has none."""
    own = Path(source.name)
    paths = (own.with_suffix(f".{extension}") for extension in extensions) if own.suffix else ()
    return next((path for path in paths if path.is_file()), None)
