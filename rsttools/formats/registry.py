"""The formats by name, gathered from the files in this package's folders."""

from importlib import import_module
from pkgutil import iter_modules

from rsttools.formats.format import Format as Format

_FOLDERS = ("documents", "tokens", "trees", "native", "other_parsers", "views")


def _gathered() -> dict[str, Format]:
    packages = (import_module(f"rsttools.formats.{folder}") for folder in _FOLDERS)
    files = (found.name for package in packages for found in iter_modules(package.__path__, f"{package.__name__}."))
    return {format.name: format for file in files for format in getattr(import_module(file), "FORMATS", [])}


FORMATS = _gathered()
INPUT_FORMATS = [name for name, format in FORMATS.items() if format.readable]
OUTPUT_FORMATS = [name for name, format in FORMATS.items() if format.writable]
